"""Read and write the days that daily notes are named for, in the format letters of moment.js."""

from __future__ import annotations

import re
from datetime import date
from functools import cache

from secondbrain.core.date_parsing import MONTHS

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_TOKEN = r"\[[^\]]*\]|Do|Y+|M+|D+|d+|[wW]+|[gG]+|."
_READ = {"Y": r"(\d{4}|\d\d)", "M": r"(\d\d?|[^\W\d_]+)", "D": r"(\d\d?)(?:st|nd|rd|th)?"}
_SKIPPED = {"d": r"[^\W_]+", "w": r"\d+", "W": r"\d+", "g": r"\d+", "G": r"\d+", "Q": r"\d"}


@cache
def _reader(day_format: str) -> tuple[re.Pattern[str], list[str]]:
    """The pattern for a format, and the letter for which each of its groups stands."""
    tokens = re.findall(_TOKEN, day_format)
    pieces = [_READ.get(token[0]) or _SKIPPED.get(token[0]) or re.escape(token.strip("[]")) for token in tokens]
    # With no separator between the numbers, only their widths tell them apart.
    pieces = [r"(\d\d)" if token in ("YY", "MM", "DD") else piece for token, piece in zip(tokens, pieces, strict=True)]
    return re.compile("".join(pieces), re.IGNORECASE), [token[0] for token in tokens if token[0] in _READ]


def day_in_format(name: str, day_format: str) -> str | None:
    """The day, as `2026-03-01`, that `name` spells in this format. Of a part that is spelt twice, digits count."""
    pattern, letters = _reader(day_format)
    if (found := pattern.fullmatch(name)) is None:
        return None
    parts = {letter: number for letter, text in zip(letters, found.groups(), strict=True) if (number := _number(text))}
    try:
        return date(parts["Y"] + (2000 if parts["Y"] < 100 else 0), parts["M"], parts["D"]).isoformat()
    except (KeyError, ValueError):
        return None


def _number(text: str) -> int:
    """The value of digits or of an English month's name, or else 0."""
    if text.isdecimal():
        return int(text)
    return next((number for number, month in enumerate(MONTHS, 1) if text.lower() in (month, month[:3])), 0)


def formatted_day(day: str, day_format: str) -> str:
    """The day `2026-03-01` in this format, in lower case."""
    when = date.fromisoformat(day)
    month, weekday = MONTHS[when.month - 1], _WEEKDAYS[when.weekday()]
    ordinal = "th" if 11 <= when.day <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(when.day % 10, "th")
    spelt = {
        "YYYY": day[:4],
        "YY": day[2:4],
        "MMMM": month,
        "MMM": month[:3],
        "MM": day[5:7],
        "M": str(when.month),
        "DD": day[8:],
        "D": str(when.day),
        "Do": f"{when.day}{ordinal}",
        "dddd": weekday,
        "ddd": weekday[:3],
        "dd": weekday[:3],
        "d": weekday[:3],
    }
    return "".join(spelt.get(token, token) for token in re.findall(_TOKEN, day_format))
