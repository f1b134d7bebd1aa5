"""Take credentials out of the text of a source, so that its note can be synced and given to a model."""

from __future__ import annotations

import html
import re
from collections.abc import Sequence
from urllib.parse import quote

from secondbrain.core.credentials.redaction import REDACTED, without_credentials

from .readers.prose import Extract

_MOST_SECRETS = 50  # each costs a pass over the text, and a server may redirect to an address with thousands
_INNOCENT = r".{0,5}|[^\W\d]{1,15}"  # such a value of an address may stand in the page as a number or a word


def without_secrets(extract: Extract, of_address: Sequence[str]) -> Extract:
    """Redact each sure credential, and the secrets of the source's address, which a page may repeat."""
    text = _redacted(extract.text, of_address)
    warnings = list(extract.warnings)
    if text != extract.text:
        warnings.append(f"holds a key, token or password, which its note shows as {REDACTED}")
    tags = [tag for tag in extract.tags if _redacted(tag, of_address) == tag]
    return extract._replace(text=text, title=_redacted(extract.title, of_address), tags=tags, warnings=warnings)


def _redacted(text: str, known: Sequence[str]) -> str:
    for secret in sorted(known[:_MOST_SECRETS], key=len, reverse=True):
        if not re.fullmatch(_INNOCENT, secret):
            for spelling in (secret, quote(secret, safe=""), html.escape(secret)):
                text = text.replace(spelling, REDACTED)
    return without_credentials(text)
