"""Redact keys, tokens and passwords.

Each pattern begins at a word's edge or at a fixed string, and is bounded or cannot fail late, so the time is linear.
"""

from __future__ import annotations

import re

from .sentences import without_told_secrets

REDACTED = "[redacted]"

_KEY_BLOCK = (
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:(?!-----)[\s\S])*-----END[A-Z0-9 ]{0,50}-----|(?:(?:[\s>]|\\[rn])+(?:[\w+/=]{16,}|[\w-]+: .*))+)"
)
# Keys that their shape gives away. The last three are a PEM block in base64, a Fernet key such as ours, and a JWT.
_ISSUED = r"""(?x)(?:(?<![A-Za-z0-9_-])|(?<=\\n))(?:
    sk-(?:ant|proj|svcacct|admin|or)-[\w-]{16,} | sk-(?=[\w-]{0,60}[A-Z\d])(?=[\w-]{0,60}[A-Za-z0-9]{16})[\w-]{20,}
    | [sr]k_(?:live|test)_\w{16,} | whsec_[\w+/=]{20,} | gh[pousr]_[A-Za-z0-9]{20,} | github_pat_\w{20,}
    | gl(?:pat|rt|dt|ptt)-[\w.-]{19,}\w | xox[a-z]-[\w-]{10,} | xapp-\d-[\w-]{10,} | (?:AKIA|ASIA)[A-Z0-9]{16}\b
    | AIza[\w-]{30,} | ya29\.[\w-]{20,} | GOCSPX-[\w-]{20,} | (?:npm|hf|gsk|r8|sbp|shpat|do[por]_v1)_[A-Za-z0-9]{30,}
    | (?:xai|pplx)-[A-Za-z0-9]{30,} | pypi-AgE[\w-]{30,} | dckr_pat_[\w-]{20,} | lin_api_\w{30,} | hvs\.[\w-]{24,}
    | sbk_[0-9a-f]{64} | SG\.[\w-]{16,}\.[\w-]{16,} | AGE-SECRET-KEY-1[A-Z0-9]{40,} | \d{8,10}:AA[\w-]{30,}
    | LS0tLS1CRUdJTi[\w+/]{20,}=*
    | (?<![+/])(?=[\w-]{0,42}[A-Z])(?=[\w-]{0,42}[a-z])[\w-]{42}[AEIMQUYcgkosw048]=(?![\w=])
    | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*
)"""
# In these the first group stays, and the rest of the match is the secret.
_AFTER = (
    r"(://[^\s/:@]{0,100}:)(?!\d{1,5}[/?#]|[$<{])(?:[^\s/]{1,300}|[^\s@]{1,300})(?=@[\w\[])",
    r"(://)[\w-]{20,300}(?=@)",
    r"(hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/)[\w/-]{16,}",
    r"(?i)([?&](?:sig|signature|x-amz-signature|key|code)=)[\w%+/=-]{20,}",
    r"""(?i)(authorization["']?[ \t]{0,3}[:=][ \t]{0,3}["']?(?:bearer|basic|token)[ \t]{1,3})[\w.~+/=-]{8,}""",
    r"(\b[Bb]earer )(?=[\w.~+/=-]{0,60}\d)[\w.~+/=-]{16,}",
    r"(?im)(^[ \t>]{0,8}(?:set-)?cookie: )[\w.-]{1,100}=.+",
    r"""(\bcurl\b[^\n]{0,300}? (?:-u|--user)[ =]["']?[^\s:]{1,100}:)(?!\$)[^\s"']+""",
    r"""(\b(?:sshpass|(?:docker|podman) login(?: [^\n]{0,200}?)?) -p ?["']?)(?![$<])[^\s"']+""",
    r"""(\bredis-cli (?:[^\n]{0,200}? )?-a ["']?)(?![$<])[^\s"']+""",
    r"(?i)(<(?:password|secret|token|api_?key)>)(?![$<{])[^<\s]{1,300}(?=</)",
    r"""("auth": ?")[A-Za-z0-9+/]{16,}=*""",
    r"""(?i)((?:password|secret|token|_key)["']?,?\s{1,40}["']?value["']?: ?["']?)(?![$<{])[^\s"']{4,}""",
    # A value on the line after its name counts only if it has a digit, and the line holds nothing else.
    r"(?im)((?:password|token|api key|secret)(?: is)?:\s{0,3}\n(?:```\w{0,10}\n)?)(?=\S{0,60}\d)[\w!@#%^&*+/=-]{6,}$",
    r"(\bmysql\w{0,8} (?:[^\n]{0,200}? )?-p)(?!\$)\S+",
)
_PASSWORD = r"pass(?:word|wd|phrase|code)|(?<=[a-z][_.])(?:pass|pwd|pw)|\bpw(?=:)|(?<=;)pwd"
_NAMED = rf"""(?ix)
    (?P<name>(?P<password>{_PASSWORD})|secret(?:[_-]?key(?:[_-]base)?)?|token|credentials?
        |(?:api|access|private|auth|account|signing|encryption|master|license)[ _-]?key|(?-i:(?<=[A-Z])_KEY))
    (?:\\?["']|\*\*|`)?
    (?P<joint>[ \t]{{0,20}}(?::=|=>|:|=)(?![=:])(?:\*\*)?[ \t]{{0,20}}
        |(?:[ ](?:for|to|of|on)(?:[ ][\w.@-]{{1,40}}){{1,4}}?)?[ ](?:is|was)(?:[ ]now)?:?[ ]|[ ]to[ ]|[ ])
    (?=\\?"(?P<double>[^"\n]{{1,500}}?)\\?"|'(?P<single>[^'\n]{{1,500}})'|`(?P<ticked>[^`\n]{{1,500}})`
        |(?P<bare>[^\s"'`]{{1,80}}))"""
_STAND_IN = r"(?i)\$[{(]?[a-z_]+[})]?$|\$[{(]|[<{%\[]|~?\.{0,2}/[\w.-]+/|https?:|[*x.…]+$|your[ _-]"
_CODE = r"[A-Za-z_][\w.]*[(\[]|[A-Za-z_]\w*(?:(?:\.|::|->)[A-Za-z_]\w*)+[)!?]*$|[A-Za-z]+<[A-Za-z]|[&*][a-z_]+$"
_PLAIN_WORDS = (
    r"(?i)(?:str|string|text|bytes|int|bool|boolean|any|none|null|nil|undefined|true|false|yes|no|required|optional"
    r"|utf-?8|base64|sha-?\d+|md5|argon2\w*|pbkdf2|oauth2?|[a-z_]*(?:pass|pwd|secret|token|key|value|input)[a-z_]*)$"
)
_STATES = (
    r"(?i)(?:\w+(?:ed|ing|ble|ive|less)|wrong|right|(?:in)?correct|(?:in)?valid|empty|blank|weak|strong|long|short|fine"
    r"|ok|okay|good|bad|safe|(?:in)?secure|(?:un)?set|reset|(?:un)?known|hidden|shown|given|sent|lost|gone|old|new"
    r"|t?here|different|random|public|private|stale|present|absent|mandatory|necessary|enough|below|above|not)$"
)
_BARE = r"""(?:(?![&;,]\w{1,40}=)[^\s"'`])*"""  # up to the next pair of a query or a connection string
_CLOSERS = ".,;:)}\\"


def redacted(text: str) -> str:
    text = re.sub(_ISSUED, REDACTED, re.sub(_KEY_BLOCK, REDACTED, text), flags=re.ASCII)
    for pattern in _AFTER:
        text = re.sub(pattern, rf"\1{REDACTED}", text)
    text = without_told_secrets(text, REDACTED)
    named, bare = re.compile(_NAMED), re.compile(_BARE)
    pieces, done, at = [], 0, 0
    while match := named.search(text, at):
        start, at = match.start(match.lastgroup or 0), match.end()
        is_quoted = match["bare"] is None
        # A bare value is judged by its start, and read to its end only if it is to go.
        value = match[match.lastgroup or 0] if is_quoted else bare.findall(match["bare"])[0].rstrip(_CLOSERS)
        if value and _is_secret(match, value, is_quoted):
            if not is_quoted and (whole := bare.match(text, start)):
                value = whole[0].rstrip(_CLOSERS)
            pieces += [text[done:start], REDACTED]
            done = at = start + len(value)
    return "".join([*pieces, text[done:]])


def _is_secret(match: re.Match[str], value: str, is_quoted: bool) -> bool:
    """Whether the value after a name such as `password` is one, and not code or the rest of a sentence."""
    if re.match(_STAND_IN, value) or ((not is_quoted or match["ticked"]) and re.match(_CODE, value)):
        return False
    text, joint, is_password = match.string, match["joint"], bool(match["password"])
    before, end = text[max(match.start() - 30, 0) : match.start()], match.end() + len(value)
    is_setting = bool(re.search(r"--[\w-]*$", before)) or (joint == "=" and match["name"].isupper())
    if re.match(_PLAIN_WORDS, value) and not (is_password and (is_quoted or (is_setting and joint == "="))):
        return False
    is_assigned = is_setting or ":" in joint or "=" in joint
    if _looks_random(value) and len(value) >= (4 if is_password else 8 if is_assigned else 16):
        return is_setting or joint != " " or not value[0].isdigit()
    if is_setting:
        return is_password or len(value) >= 12
    if is_quoted:
        return joint != " " and (is_password or bool(re.fullmatch(r"[A-Za-z+/=]{16,}", value)))
    if joint.endswith(("is ", "is: ", "was ", "now ")):  # a plain word counts if the sentence ends with it
        ends_sentence = re.match(r"[.,]?(?:\n|$)|[.,] ", text[end : end + 2])
        return bool(is_password and ends_sentence and not re.match(_STATES, value))
    ends_setting = joint.rstrip("* ") in (":", "=") and text[end : end + 1] in ("", "\n")
    return ends_setting and (is_password or (len(value) >= 16 and value.isalpha()))


def _looks_random(value: str) -> bool:
    marked = re.search(r"\d|[!@#$%^&*+]\w", value) or len(re.findall("[a-z][A-Z]", value)) > 4
    return bool(marked) and " " not in value
