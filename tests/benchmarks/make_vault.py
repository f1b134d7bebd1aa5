"""Write a vault of any size. The same seed gives the same bytes.

Word frequencies follow Zipf's law and links favour early notes, as in real vaults, so note 0 is the most linked.
The words are invented, so the notes get no vectors, unless you give a list of English words with --words.
"""

import argparse
import datetime
import itertools
import random
from collections.abc import Sequence
from pathlib import Path

QUESTION = "why did we move the invoice export to a queue?"
KEYWORDS = ("move", "invoice", "export", "queue")

_COMMON = "the of and to a in we is that for it on with as was this be by not at from or but did why".split()  # noqa: SIM905
_SYLLABLES = [first + vowel for first in "bdfgklmnprstvz" for vowel in "aeiou"]
_WORDS = 30_000
_PER_FOLDER = 200


def _word(number: int) -> str:
    high, low = divmod(number, len(_SYLLABLES))
    return (_word(high) if high else "") + _SYLLABLES[low]


def title(number: int) -> str:
    return f"{_word(100 + number * 7919 % 5000).title()} {_word(100 + number * 104_729 % 3001)} {number}"


class Prose:
    def __init__(self, seed: int, words: Sequence[str] = ()) -> None:
        self.random = random.Random(seed)
        self._words = [*_COMMON, *(words[:_WORDS] or map(_word, range(len(_SYLLABLES), _WORDS)))]
        for place, keyword in enumerate(KEYWORDS, 1):
            self._words[300 * place] = keyword  # each then occurs in a few notes of every hundred
        self._weights = list(itertools.accumulate(1 / rank for rank in range(1, len(self._words) + 1)))

    def words(self, least: int, most: int) -> str:
        count = self.random.randint(least, most)
        return " ".join(self.random.choices(self._words, cum_weights=self._weights, k=count)).capitalize()

    def paragraph(self) -> str:
        return " ".join(f"{self.words(6, 20)}." for _ in range(self.random.randint(2, 6)))

    def note(self, number: int, count: int) -> str:
        pick = self.random
        day = datetime.date(2020, 1, 1) + datetime.timedelta(pick.randrange(2000))
        tags = ", ".join(_word(200 + tag) for tag in pick.sample(range(150), pick.randint(1, 3)))
        sections = "".join(f"## {self.words(2, 4)}\n\n{self.paragraph()}\n\n" for _ in range(pick.randint(1, 5)))
        links = ", ".join(f"[[{title(int(count * pick.random() ** 4))}]]" for _ in range(pick.randint(1, 4)))
        head = f"---\ntype: Note\ntitle: {title(number)}\ntags: [{tags}]\ncreated: {day}\n---\n"
        return f"{head}\n{self.paragraph()}\n\n{sections}See {links}.\n"


def write_vault(root: Path, count: int, *, flat: bool, seed: int, words: Sequence[str] = ()) -> None:
    prose = Prose(seed, words)
    for number in range(count):
        group = number // _PER_FOLDER
        folder = root if flat else root / f"Area {group // 25}" / f"Topic {group}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{title(number)}.md").write_bytes(prose.note(number, count).encode())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("notes", type=int)
    parser.add_argument("--flat", action="store_true", help="put every note in one folder")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--words", type=Path, help="a file of words, the commonest first")
    options = parser.parse_args()
    words = options.words.read_text(encoding="utf-8").split() if options.words else []
    write_vault(options.folder, options.notes, flat=options.flat, seed=options.seed, words=words)
