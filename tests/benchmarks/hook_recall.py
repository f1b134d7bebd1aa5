"""How often the prompt hook offers a right note for a LoCoMo question, and stays silent for a coding prompt.

The coding prompts are model-written. Each is put to every vault, and each prompt starts a new conversation.
"""

import argparse
from pathlib import Path
from statistics import fmean

from question_sets import locomo
from recall import add_embedding_option, opened  # this also puts the package on the path
from tables import print_table

# isort: split
from secondbrain.agents.hooks.event import Event
from secondbrain.agents.hooks.recall import Recall
from secondbrain.core.config import Config


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conversations", type=Path)
    parser.add_argument("--prompts", type=Path, default=Path(__file__).with_name("coding_prompts.txt"))
    add_embedding_option(parser)
    options = parser.parse_args()
    right, silent, counts = [], [], []
    for corpus in locomo(options.conversations):
        with opened(corpus, options.embedding) as brain:

            def offered(prompt: str, vault: str = brain.bundle) -> str:
                event = Event("UserPromptSubmit", "", "", vault, vault, {"prompt": prompt})
                return Recall(Config(bundle=vault), event).context()

            for question in corpus.questions:
                context = offered(question.text)
                right.append(any(f"\n[{name}.md] " in context for name in question.right))
                counts.append(context.count(".md] "))
            silent += [not offered(prompt) for prompt in options.prompts.read_text(encoding="utf-8").splitlines()]
    rows = [
        [name, f"{len(marks):,}", f"{100 * fmean(marks):.1f}"]
        for name, marks in (("A right note is offered", right), ("Silent on a coding prompt", silent))
    ]
    print_table("The prompt hook", ("Outcome", "Prompts", "Percent"), rows)
    print(f"\nNotes offered for a question, on average: {fmean(counts):.1f}")


if __name__ == "__main__":
    main()
