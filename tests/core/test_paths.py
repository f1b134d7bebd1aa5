import random
import re

import pytest

from secondbrain.core.errors import InvalidError
from secondbrain.core.paths import collection_parts, file_stem, fold, portable


@pytest.mark.parametrize(
    ("title", "stem"),
    [
        *[("Call: 9/10?", "Call - 9-10"), ("NUL", "NUL_"), ("com1.txt", "com1_.txt"), ("Console", "Console")],
        *[("Draft.", "Draft"), ("Index", "Index_"), ("log", "log_"), ("../up", "up"), ("Привет", "Привет")],
        *[("???", "Untitled"), ("[[C#]]", "((C-))"), ("e\u0301", "é"), ("a.conflict", "a.conflict_")],
        pytest.param("会" * 300, "会" * 50, id="long"),
    ],
)
def test_a_file_name_stays_close_to_its_title(title, stem):
    assert file_stem(title) == stem


def test_any_title_gives_a_name_that_every_system_accepts():
    rng = random.Random(0)
    for _ in range(2000):
        name = portable(
            "".join(rng.choices([*'. -<>:"/\\|?*\0\n\u202e#^[]', "aux", "é" * 74, "😀"], k=rng.randrange(7)))
        )
        assert not re.search(r'[<>:"/\\|?*\0-\x1f\u202e#^\[\]]|^[. ]|[. ]$|^aux *(\.|$)', name), name
        assert 0 < len(name.encode()) < 200


def test_names_are_compared_without_case_or_unicode_form():
    assert fold("STRASSE Cafe\u0301") == fold("Straße café")


@pytest.mark.parametrize(("text", "parts"), [("A/B/", ["A", "B"]), ("./A \\ B", ["A", "B"]), ("", []), ("/", [])])
def test_a_collection_is_split_into_folders(text, parts):
    assert collection_parts(text) == parts


@pytest.mark.parametrize("text", ["..", "a/../..", "a/ ..", "/etc", "\\\\host\\share", "C:\\x", "~/x", ".trash"])
def test_a_collection_that_is_hidden_or_outside_is_refused(text):
    with pytest.raises(InvalidError, match="Bundle"):
        collection_parts(text)
