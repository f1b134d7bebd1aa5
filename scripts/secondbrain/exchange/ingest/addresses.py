"""Cite a web address without the tokens and signatures in it."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import unquote, unquote_plus, urlsplit, urlunsplit

from secondbrain.core.credentials.detection import find_secrets
from secondbrain.core.hashing import content_hash

from . import kinds

# These parameters say who asks, or until when, and never which page is meant.
_OF_THE_CALLER = (
    r"(?:access|auth|api|private|oauth|id|refresh|bearer|session|csrf|security|personal)_?token|(?:api|access|app)_?key"
    r"|.*(?:secret|password|passwd|signature|credentials?)|sig|pass|pwd?|passcode|pin|hmac|jwt|authorization"
    r"|(?:php|j)?sess(?:ion)?_?id|(?:x_amz|x_goog|x_oss|oauth)_.*|awsaccesskeyid|googleaccessid|key_pair_id"
)
# These change with each signature, and mean nothing without it.
_OF_A_SIGNATURE = r"expires?|exp|policy|s[vetprs]|spr|sip|srt|sk(?:oid|tid|t|e|s|v)|response_content_\w+"
_SIGNATURE = r"sig|.*signature|hmac"
# These are secret too, but may be all that tells one page from another.
_OF_A_TICKET = r".*(?:token|ticket)|tok|tkn|auth|authkey|rlkey|resourcekey|session|otp|nonce|invite"
_OF_A_TICKET_IF_LONG = r".*(?:key|code)|sid|hash|access|share"  # unlike `key=PROJ-12` or `code=US`
_OF_A_PAGE = r".*id|ref|rev|commit|sha|list|q|query|title|page|path|file|filename|name|slug|utm_\w+"
_RANDOM = r"(?=\D*\d)(?=[^A-Za-z]*[A-Za-z])(?![a-z\d]{1,12}(?:[-_][a-z\d]{1,12})+\Z)[\w+/=.~-]{20,}"
_UUID = r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
_SESSION_IN_PATH = r"(?i);\w*(?:sess|token|sid)\w*=([^/;]*)"
_DIGEST_DIGITS = 8


class Citation(NamedTuple):
    address: str  # with no secret in it
    secrets: list[str]  # the values that were left out


def cite(url: str) -> Citation:
    """Leave out the secrets. Where they may be what names the page, a short digest of them becomes the fragment."""
    parts = urlsplit(url)
    secrets = re.findall(_SESSION_IN_PATH, parts.path)
    path = re.sub(_SESSION_IN_PATH, "", parts.path)
    before_path = f"{parts.scheme}://{parts.netloc}"
    in_path = [(before_path + path)[one.start : one.end] for one in find_secrets(before_path + path) if one.is_sure]
    for secret in in_path:
        path = path.replace(secret, "redacted")
    pairs = [(pair, *_name_and_value(pair)) for pair in parts.query.split("&")]
    is_signed = any(re.fullmatch(_SIGNATURE, name) for _, name, _ in pairs)
    names_a_document = kinds.KINDS.get(kinds.suffix_of(path), kinds.HTML) != kinds.HTML  # so its path tells which
    kept, telling = [], list(in_path)
    for pair, name, value in pairs:
        if is_signed and re.fullmatch(_OF_A_SIGNATURE, name):
            continue
        if re.fullmatch(_OF_THE_CALLER, name) or (names_a_document and re.fullmatch(_OF_A_TICKET, name)):
            secrets.append(value)
        elif _is_ticket(name, value) or _holds_secret(name, value):
            telling.append(value)
        else:
            kept.append(pair)
    digest = content_hash("\0".join(telling).encode())[:_DIGEST_DIGITS] if telling else ""
    return Citation(urlunsplit((parts.scheme, parts.netloc, path, "&".join(kept), digest)), secrets + telling)


def _name_and_value(pair: str) -> tuple[str, str]:
    name, has_value, value = pair.partition("=")
    if not has_value:
        return "", unquote(pair)
    return re.sub(r"\W+", "_", unquote_plus(name).lower()).strip("_"), unquote(value)


def _is_ticket(name: str, value: str) -> bool:
    if re.fullmatch(_OF_A_TICKET, name):
        return True
    return bool(re.fullmatch(_OF_A_TICKET_IF_LONG, name)) and len(value) >= 8 and not re.fullmatch(r"[A-Z]+-\d+", value)


def _holds_secret(name: str, value: str) -> bool:
    """Judge a value by itself: it is a key, is random, or holds parameters of its own, as another address does."""
    if any(finding.is_sure for finding in find_secrets(value)):
        return True
    for inner in re.split(r"[?&;#]", value)[1:]:
        inner_name, inner_value = _name_and_value(inner)
        if re.fullmatch(_OF_THE_CALLER, inner_name) or _is_ticket(inner_name, inner_value):
            return True
    if re.search(r"://[^/@]*@", value):
        return True
    return not re.fullmatch(_OF_A_PAGE, name) and bool(re.fullmatch(_RANDOM, value) or re.fullmatch(_UUID, value))
