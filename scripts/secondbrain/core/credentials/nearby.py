"""Find a value by its looks and the words near it, whatever stands between them and whichever comes first."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .scanning import matches_before, places_of
from .values import API_KEY, PASSWORD, Finding, is_generated, is_key_like, is_password_like, is_stand_in

# Every match of the three searches holds one of these.
_KEY_SIGNS = ("key", "token", "secret", "pass", "cred", "auth")
_IS_MY_SIGNS = (
    " is my ",
    " is the ",
    " is our ",
    " is your ",
    " is his ",
    " is her ",
    " was my ",
    " was the ",
    " as the ",
)
_LOGIN_SIGNS = (
    "login",
    "logon",
    "log in",
    "log-in",
    "logged",
    "sign in",
    "sign-in",
    "signin",
    "cred",
    "account",
    "user",
)

_REACH = 80  # characters, on either side
_RUN = r"[A-Za-z0-9][A-Za-z0-9_+/-]{11,}"
_LONG_VALUE = r"(?a)(?<![\w+/.=%-])[A-Za-z0-9][\w+/-]{11,}={0,2}(?![\w+/(%-]|\.\w)|(?<==)[A-Za-z0-9][\w+/-]{11,}={0,2}"
_CUE = r"(?i:(?:key|token|secret|pass(?:word|wd|phrase)|cred(?:ential)?|(?<![a-z])auth)s?)(?![a-z])"
_NAMES_AN_ID = (
    r"(?i)(?<![a-z])(?:commits?|sha\d*|md5|hash|digest|checksum|etag|fingerprint|rev|revision|u?u?ids?|guid|branch"
    r"|request|trace|build|ssh-\w+|(?:public|publishable|primary|foreign|cache|sort|partition|idempotency|object|row"
    r"|unique|block|cite|citation|item|zotero|site|page|next|continuation)[ _-]?(?:key|token))"
    r"(?-i:(?![a-z]))|(?-i:I[Dd]\b)"
)
# What lies between a name and a value that is given to it, with up to four words that say whose it is.
_GIVES = (
    r"""(?i)(?:[_-]\w{1,20}|(?:[ ][\w.@'-]{1,30}){1,4}?)?["'`*\])]{0,3}[ ]?(?:[:=]|[ ]is|[ ]-|[ ]—)[\s"'`*]{0,8}$"""
)
_IS_MY = r"""["'`*]{0,2}[ ](?:is|was|as)[ ](?:my|the|our|your|his|her|their)[ ](?:[\w-]{1,20}[ ]){0,3}?"""
_HASH = r"[0-9a-fA-F-]+"

_WORD = r"""[^\s"'`*]{3,60}?(?=[.,;)]?(?:[\s"'`*]|$))"""
_BEFORE_ITS_NAME = rf"""(?i)(?<![^\s"'`*])({_WORD}){_IS_MY}(?:pass(?:word|code|phrase)|(PIN))\b"""
_LOGIN = (
    r"(?i)\b(?:log(?:ged)?[ -]?(?:in|on)|sign[ -]?in|cred(?:ential)?s?|account|user(?:name)?(?: and |/)pass(?:word)?)\b"
    rf"""[^\n]{{0,60}}?(?<![\w/:.@-])[\w.@+-]{{2,60}}["'`*]{{0,2}}"""
    rf"""(?P<joint> / |/|:| and )["'`*]{{0,2}}(?P<value>{_WORD})"""
)
_TECHNICAL = (
    r"(?i)(?:oauth|argon|base|sha|md|utf|https?|ipv|win|ios|python|node|auth|ed|x|v|arm|amd)-?[\d.]+$|.*\.\w{1,4}$"
)


def find_nearby(text: str, lower: str) -> Iterator[Finding]:
    for match in _long_values_near(text, places_of(_KEY_SIGNS, lower)):
        if finding := _key_near_cue(text, match):
            yield finding
    places = [at for at in places_of(_IS_MY_SIGNS, lower) if places_of(("pass", "pin"), lower[at : at + _REACH])]
    for match in matches_before(_BEFORE_ITS_NAME, text, places, 64):
        is_number = len(match[1]) >= 4 and match[1].isdigit()
        if is_number or (not match[2] and _is_chosen_password(match[1])):
            yield Finding(*match.span(1), PASSWORD, not is_number)
    for match in matches_before(_LOGIN, text, places_of(_LOGIN_SIGNS, lower), 0):
        # Without spaces, a pair may as well be a branch, a path or an image's tag.
        is_pair = match["joint"] == " / " or re.search(
            r"(?i)(?::|\bis|\bare|\bwith|\bas|\buse)[ \"'`*]+\S+$", _head(match)
        )
        if is_pair and _is_chosen_password(match["value"]):
            yield Finding(*match.span("value"), PASSWORD, match["joint"] == " / ")


def _long_values_near(text: str, cues: list[int]) -> Iterator[re.Match[str]]:
    done = 0
    for cue in cues:
        # The run of characters is sought first, as that pattern is the cheaper one.
        for run in re.compile(_RUN).finditer(text, max(done, cue - 2 * _REACH), cue + 2 * _REACH):
            if run.start() >= done and (match := re.compile(_LONG_VALUE).match(text, run.start())):
                done = match.end()
                yield match
        done = max(done, cue + _REACH + 16)


def _head(match: re.Match[str]) -> str:
    return match.string[match.start() : match.start("joint")]


def _is_chosen_password(value: str) -> bool:
    is_other_thing = is_stand_in(value) or "/" in value or re.match(_TECHNICAL, value)
    return is_password_like(value) and not is_other_thing


def _key_near_cue(text: str, match: re.Match[str]) -> Finding | None:
    """Judge a long value by the nearest telling word. A hash or an id looks as random as a key does."""
    value = match[0][:200]
    if value.isalpha() and value.islower():
        return None
    is_random = len(value) >= 20 and is_generated(value) and not re.fullmatch(_HASH, value) and not _is_path(value)
    if not (is_random or is_key_like(value)) or is_stand_in(value):
        return None
    before = text[max(match.start() - _REACH, 0) : match.start()].rpartition("\n\n")[2]
    cue_end, id_end = (_last_end(pattern, before) for pattern in (_CUE, _NAMES_AN_ID))
    if cue_end > id_end and re.match(_GIVES, before[cue_end:]) and not _is_path(value):
        is_in_address = bool(re.search(r"[?&][\w-]+=$", before))
        is_sure = not is_in_address and (is_random or bool(re.search(r"(?i)\b(?:my|our|api|secret)", before)))
        return Finding(*match.span(), API_KEY, is_sure)
    after = text[match.end() : match.end() + _REACH]
    if re.match(_IS_MY + _CUE + "(?![ _-]?id)", after) and not re.search(_NAMES_AN_ID, after[:30]):
        return Finding(*match.span(), API_KEY, is_random)
    is_near = cue_end > id_end or (id_end < 0 and re.search(_CUE, after.partition("\n")[0]))
    return Finding(*match.span(), API_KEY, False) if is_random and is_near else None


def _is_path(value: str) -> bool:
    return bool(re.search(r"(?:^|/)[a-z_-]{3,}/", value))


def _last_end(pattern: str, text: str) -> int:
    return max((match.end() for match in re.finditer(pattern, text)), default=-1)
