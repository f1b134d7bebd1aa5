"""Take credentials out of the text of a source, so that its note can be synced and given to a model."""

from __future__ import annotations

import html
import re
from collections.abc import Sequence
from urllib.parse import quote

from secondbrain.core.credentials.redaction import REDACTED, without_credentials

from .readers.prose import Extract

_MAX_SECRETS = 50  # each costs a pass over the text, and a server may redirect to an address with thousands
_ORDINARY_VALUE = r".{0,5}|[^\W\d]{1,15}"  # too ordinary to redact: a page may use it as a number or a word


def redact_secrets(extract: Extract, address_secrets: Sequence[str]) -> Extract:
    """Redact definite credentials, and the secrets of the source's address, which a page may repeat."""
    text = _redact(extract.text, address_secrets)
    warnings = list(extract.warnings)
    if text != extract.text:
        warnings.append(f"holds a key, token or password, which its note shows as {REDACTED}")
    tags = [tag for tag in extract.tags if _redact(tag, address_secrets) == tag]
    return extract._replace(text=text, title=_redact(extract.title, address_secrets), tags=tags, warnings=warnings)


def _redact(text: str, known: Sequence[str]) -> str:
    for secret in sorted(known[:_MAX_SECRETS], key=len, reverse=True):
        if not re.fullmatch(_ORDINARY_VALUE, secret):
            for spelling in (secret, quote(secret, safe=""), html.escape(secret)):
                text = text.replace(spelling, REDACTED)
    return without_credentials(text)
