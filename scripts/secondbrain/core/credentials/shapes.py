"""Find the secrets that their own shape gives away, or their place in an address, a header or a command.

Each pattern is listed under text that a match must hold, so that an ordinary note compiles and runs almost none.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from .scanning import matches_before, places_of
from .values import API_KEY, PASSWORD, PRIVATE_KEY, Finding, is_generated, is_key_like, is_password_like, is_stand_in

_PRIVATE_KEYS = {
    "PRIVATE KEY": r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:(?!-----)[\s\S])*-----END[A-Z0-9 ]{0,50}-----|(?:(?:[\s>]|\\[rn])+(?:[\w+/=]{16,}|[\w-]+: .*))+)",
    "Private-Lines": r"Private-Lines: \d+(?:\s+[\w+/=]{16,})+",  # PuTTY
    "AGE-SECRET": r"AGE-SECRET-KEY-1[A-Z0-9]{40,}",
}
_ISSUED = {
    "sk-": r"sk-(?:ant|proj|svcacct|admin|or)-[\w-]{16,}"
    r"|sk-(?=[\w-]{0,60}[A-Z\d])(?=[\w-]{0,60}[A-Za-z0-9]{16})[\w-]{20,}",
    "k_live_": r"[sr]k_live_\w{16,}",
    "k_test_": r"[sr]k_test_\w{16,}",
    "sbk_": r"sbk_[0-9a-f]{64}",
    "whsec_": r"whsec_[\w+/=]{20,}",
    **{prefix: prefix + r"[A-Za-z0-9]{20,}" for prefix in ("ghp_", "gho_", "ghu_", "ghs_", "ghr_")},
    "_pat_": r"(?:github|dckr)_pat_[\w-]{20,}",
    **{prefix: prefix + r"[\w.-]{19,}\w" for prefix in ("glpat-", "glrt-", "gldt-", "glptt-")},
    "xox": r"xox[a-z]-[\w-]{10,}",
    "xapp-": r"xapp-\d-[\w-]{10,}",
    **{prefix: prefix + r"[A-Z0-9]{16}\b" for prefix in ("AKIA", "ASIA")},
    "AIza": r"AIza[\w-]{30,}",
    "ya29.": r"ya29\.[\w-]{20,}",
    "GOCSPX-": r"GOCSPX-[\w-]{20,}",
    "_v1_": r"do[por]_v1_[A-Za-z0-9]{30,}",
    **{
        prefix: prefix + r"[A-Za-z0-9]{30,}"
        for prefix in ("npm_", "hf_", "r8_", "sbp_", "shpat_", "xai-", "pplx-", "lin_api_", "ntn_", "tvly-", "gsk_")
    },
    "sb_secret_": r"sb_secret_[\w-]{20,}",
    "pypi-AgE": r"pypi-AgE[\w-]{30,}",
    "hvs.": r"hvs\.[\w-]{24,}",
    "SG.": r"SG\.[\w-]{16,}\.[\w-]{16,}",
    ":AA": r"\d{8,10}:AA[\w-]{30,}",  # Telegram
    "LS0tLS1CRUdJTi": r"LS0tLS1CRUdJTi[\w+/]{20,}=*",  # a PEM block in base64
    "eyJ": r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",  # a JWT
}
_SIGN_OFFSET = 10  # the furthest that a sign lies from the start of its key
_WORD_START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\n))"
# A Fernet key, such as ours. A hash in base64 looks the same, so it is never a sure finding.
_FERNET_KEY = r"(?<![+/])(?=[\w-]{0,42}[A-Z])(?=[\w-]{0,42}[a-z])[\w-]{42}[AEIMQUYcgkosw048]=(?![\w=])"

# In these the group is the secret, and a sign may be in any case.
_PLACED_PASSWORDS = {
    "@": r"://[^\s/:@]{0,100}:(?!\d{1,5}[/?#])([^\s/]{1,300}|[^\s@]{1,300})(?=@[\w\[])",
    "curl ": r"""\bcurl\b[^\n]{0,300}? (?:-u|--user)[ =]["']?[^\s:]{1,100}:([^\s"']+)""",
    " -p": r"""\b(?:sshpass|(?:docker|podman) login(?: [^\n]{0,200}?)?) -p ?["']?([^\s"']+)""",
    "redis-cli ": r"""\bredis-cli (?:[^\n]{0,200}? )?-a ["']?([^\s"']+)""",
    "mysql": r"\bmysql\w{0,8} (?:[^\n]{0,200}? )?-p(\S+)",
    "identified ": r"(?i)\bidentified (?:with \w{1,40} )?by '([^'\n]{1,200})'",
    "</password>": r"(?i)<password>([^<\s]{1,300})</",
}
_PLACED_KEYS = {
    "@": r"://([\w-]{20,300})@",
    "hooks": r"(?:hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/)([\w/-]{16,})",
    "authorization": r"""(?i)authorization["'\]]{0,2}[ \t]{0,3}[:=,][ \t]{0,3}["']?(?:bearer|basic|token)[ \t]{1,3}"""
    r"([\w.~+/=-]{8,})",
    "bearer ": r"\b[Bb]earer (?=[\w.~+/=-]{0,60}\d)([\w.~+/=-]{16,})",
    "cookie: ": r"(?im)^[ \t>]{0,8}(?:set-)?cookie: ([\w.-]{1,100}=.+)",
    'cookie"': r'(?i)cookie": ?"[\w.-]{1,100}=([^"\n]{16,})',
    '"auth"': r'"auth": ?"([A-Za-z0-9+/]{16,}=*)',
    "</": r"(?i)<(?:secret|token|api_?key)>([^<\s]{1,300})</",
}
# Clipped web pages are full of these, in the addresses of their pictures.
_SIGNED_ADDRESS = r"(?i)[?&](?:sig|signature|x-(?:amz|goog)-signature|key|code)=([\w%+/=-]{20,})"


def find_by_shape(text: str) -> Iterator[Finding]:
    for match in _matches(_PRIVATE_KEYS, text, text):
        yield Finding(*match.span(), PRIVATE_KEY, bool(re.search(r"[\w+/]{16}", match[0])))
    for sign in filter(text.__contains__, _ISSUED):
        pattern = f"(?a){_WORD_START}(?:{_ISSUED[sign]})"
        for match in matches_before(pattern, text, places_of([sign], text), _SIGN_OFFSET):
            yield Finding(*match.span(), API_KEY, not is_stand_in(match[0]))


def find_by_place(text: str, lower: str) -> Iterator[Finding]:
    for match in _matches(_PLACED_PASSWORDS, text, lower):
        if not is_stand_in(match[1]):
            yield Finding(*match.span(1), PASSWORD, is_password_like(match[1]))
    for match in _matches(_PLACED_KEYS, text, lower):
        if not is_stand_in(match[1]):
            yield Finding(*match.span(1), API_KEY, is_key_like(match[1]) or is_generated(match[1]))


def find_unsure_shapes(text: str) -> Iterator[Finding]:
    if "=" in text:
        for match in re.finditer(_WORD_START + _FERNET_KEY, text, re.ASCII):
            yield Finding(*match.span(), API_KEY, False)
        for match in re.finditer(_SIGNED_ADDRESS, text):
            yield Finding(*match.span(1), API_KEY, False)


def _matches(patterns: dict[str, str], text: str, searched: str) -> Iterator[re.Match[str]]:
    for sign in filter(searched.__contains__, patterns):
        yield from re.finditer(patterns[sign], text)
