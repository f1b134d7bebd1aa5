"""Cite a web address without the tokens and signatures in it."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import unquote, unquote_plus, urlsplit, urlunsplit

from secondbrain.core.credentials.detection import find_secrets
from secondbrain.core.hashing import content_hash

from . import kinds

# Query parameters that authenticate the caller. They never identify the page.
_AUTH_PARAMS = (
    r"(?:access|auth|api|private|oauth|id|refresh|bearer|session|csrf|security|personal)_?token|(?:api|access|app)_?key"
    r"|.*(?:secret|password|passwd|signature|credentials?)|sig|pass|pwd?|passcode|pin|hmac|jwt|authorization"
    r"|(?:php|j)?sess(?:ion)?_?id|(?:x_amz|x_goog|x_oss|oauth)_.*|awsaccesskeyid|googleaccessid|key_pair_id"
)
# Parameters that go with a signature. They change each time the address is signed.
_SIGNING_PARAMS = r"expires?|exp|policy|s[vetprs]|spr|sip|srt|sk(?:oid|tid|t|e|s|v)|response_content_\w+"
_SIGNATURE_PARAMS = r"sig|.*signature|hmac"
# Tokens that are secret, but may also be the only thing that identifies the page, as in a share link.
_TOKEN_PARAMS = r".*(?:token|ticket)|tok|tkn|auth|authkey|rlkey|resourcekey|session|otp|nonce|invite"
_TOKEN_PARAMS_IF_LONG = r".*(?:key|code)|sid|hash|access|share"  # unlike `key=PROJ-12` or `code=US`
# Parameters that identify a page, so that a random-looking value in them is kept.
_PAGE_PARAMS = r".*id|ref|rev|commit|sha|list|q|query|title|page|path|file|filename|name|slug|utm_\w+"
_RANDOM = r"(?=\D*\d)(?=[^A-Za-z]*[A-Za-z])(?![a-z\d]{1,12}(?:[-_][a-z\d]{1,12})+\Z)[\w+/=.~-]{20,}"
_UUID = r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
_SESSION_IN_PATH = r"(?i);\w*(?:sess|token|sid)\w*=([^/;]*)"
_DIGEST_DIGITS = 8


class Citation(NamedTuple):
    """A web address that is safe to store, and the secrets that were removed from it."""

    address: str  # with no secret in it
    secrets: list[str]  # the values that were left out


def cite(url: str) -> Citation:
    """Remove the secrets from an address.

    Where a secret may be what identifies the page, a short hash of it becomes the fragment.
    """
    parts = urlsplit(url)
    secrets = re.findall(_SESSION_IN_PATH, parts.path)
    path = re.sub(_SESSION_IN_PATH, "", parts.path)
    without_query = f"{parts.scheme}://{parts.netloc}{path}"
    in_path = [without_query[finding.start : finding.end] for finding in find_secrets(without_query) if finding.is_sure]
    for secret in in_path:
        path = path.replace(secret, "redacted")
    pairs = [(pair, *_parse_param(pair)) for pair in parts.query.split("&")]
    is_signed = any(re.fullmatch(_SIGNATURE_PARAMS, name) for _, name, _ in pairs)
    is_document = kinds.KINDS.get(kinds.get_suffix(path), kinds.HTML) != kinds.HTML  # the path identifies it
    kept, identifying = [], list(in_path)
    for pair, name, value in pairs:
        if is_signed and re.fullmatch(_SIGNING_PARAMS, name):
            continue
        if re.fullmatch(_AUTH_PARAMS, name) or (is_document and re.fullmatch(_TOKEN_PARAMS, name)):
            secrets.append(value)
        elif _is_token(name, value) or _has_secret(name, value):
            identifying.append(value)
        else:
            kept.append(pair)
    digest = content_hash("\0".join(identifying).encode())[:_DIGEST_DIGITS] if identifying else ""
    return Citation(urlunsplit((parts.scheme, parts.netloc, path, "&".join(kept), digest)), secrets + identifying)


def _parse_param(pair: str) -> tuple[str, str]:
    name, has_value, value = pair.partition("=")
    if not has_value:
        return "", unquote(pair)
    return re.sub(r"\W+", "_", unquote_plus(name).lower()).strip("_"), unquote(value)


def _is_token(name: str, value: str) -> bool:
    if re.fullmatch(_TOKEN_PARAMS, name):
        return True
    return (
        bool(re.fullmatch(_TOKEN_PARAMS_IF_LONG, name)) and len(value) >= 8 and not re.fullmatch(r"[A-Z]+-\d+", value)
    )


def _has_secret(name: str, value: str) -> bool:
    """Tell whether a value is a credential, looks random, or is itself an address with a secret in it."""
    if any(finding.is_sure for finding in find_secrets(value)):
        return True
    for inner in re.split(r"[?&;#]", value)[1:]:
        inner_name, inner_value = _parse_param(inner)
        if re.fullmatch(_AUTH_PARAMS, inner_name) or _is_token(inner_name, inner_value):
            return True
    if re.search(r"://[^/@]*@", value):
        return True
    return not re.fullmatch(_PAGE_PARAMS, name) and bool(re.fullmatch(_RANDOM, value) or re.fullmatch(_UUID, value))
