#!/usr/bin/env python3
"""Write the table of traditional and simplified Chinese characters, from the Unihan data of Debian's unicode-data.

A changed table needs a new VERSION of the index's schema.
"""

import bz2
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

UNIHAN = Path("/usr/share/unicode/Unihan_Variants.txt.bz2")
TABLE = Path(__file__).resolve().parents[1] / "secondbrain" / "storage" / "index" / "han_variants.py"
_PER_LINE = 56
_WELL_ATTESTED = r"<(?:kHKGlyph|\S+,)"  # by Hong Kong's list of forms, or by two dictionaries
_HEAD = '''"""Traditional Chinese characters, and the simplified form of each at the same position.

Written by scripts/dev/write_han_variants.py. This is a modified extract of the variants in the Unihan database
of Unicode {version}, copyright Unicode, Inc. See UNICODE-LICENSE.txt in this folder.
"""
'''


def read_field(unihan: str, field: str, sources: str = "") -> Iterator[tuple[str, str]]:
    """Yield each character with each of its variants whose `sources` match that pattern.

    The rare characters outside the basic plane are left out.
    """
    for code, variants in re.findall(rf"(?m)^U\+(\w{{4}})\t{field}\t(.*)", unihan):
        for other in re.findall(rf"U\+(\w{{4}})\b{sources}", variants):
            if other != code:
                yield chr(int(code, 16)), chr(int(other, 16))


def is_mainland(char: str) -> bool:
    return bool(char.encode("gb2312", "ignore"))


def read_simplified(unihan: str) -> dict[str, str]:
    """Map each character to its simplest form."""
    simpler: dict[str, str] = {}

    def follow(char: str) -> str:
        return follow(simpler[char]) if char in simpler else char

    for char, other in read_field(unihan, "kSimplifiedVariant"):
        simpler.setdefault(char, other)
    # Unihan lists some forms that are usual in Taiwan or Hong Kong only as variants of a mainland character.
    for char, other in (*read_field(unihan, "kZVariant"), *read_field(unihan, "kSemanticVariant", _WELL_ATTESTED)):
        if not is_mainland(char) and is_mainland(follow(other)):
            simpler.setdefault(char, other)
    return {char: follow(char) for char in sorted(simpler)}


def format_constant(name: str, characters: Iterable[str]) -> str:
    lines = re.findall(f".{{1,{_PER_LINE}}}", "".join(characters))
    return f"{name} = (\n" + "".join(f'    "{line}"\n' for line in lines) + ")\n"


def main() -> None:
    unihan = bz2.decompress(UNIHAN.read_bytes()).decode()
    table = read_simplified(unihan)
    head = _HEAD.format(version=re.findall(r"Unicode version: (\S+)", unihan)[0])
    constants = format_constant("TRADITIONAL", table) + format_constant("SIMPLIFIED", table.values())
    TABLE.write_text(f"{head}\n{constants}", encoding="utf-8")


if __name__ == "__main__":
    main()
