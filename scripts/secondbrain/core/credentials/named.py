"""Find the value that is given to a name such as `password` or `api_key`, in any syntax or in a sentence."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .scanning import matches_before, places_of
from .values import API_KEY, PASSWORD, Finding, is_identifier, is_key_like, is_marked, is_password_like, is_stand_in

_IN_LATIN_SCRIPT = ("passwort", "kennwort", "wachtwoord", "mot de passe", "contraseña", "senha", "hasło", "lösenord")
_OTHER_LANGUAGES = (*_IN_LATIN_SCRIPT, "пароль", "密码", "密碼", "パスワード", "비밀번호")
# Every name holds one of these.
_SIGNS = ("pass", "pw", "secret", "token", "cred", "key", *_OTHER_LANGUAGES)

_PASSWORD = "|".join(map(re.escape, _OTHER_LANGUAGES)) + (
    r"|pass(?:word|wd|phrase|code)|(?<=[a-z][_.])(?:pass|pwd|pw)|\bpw(?=:|[ ]is[ ])|(?<=;)pwd"
    r"|(?<!tests[ ])(?<!test[ ])(?<!checks[ ])(?<!all[ ])\b(?:pwd|pass)(?=(?::|[ ]is)[ ]\S{0,30}\d)"
)
_NAMED = rf"""(?ix)
    (?P<name>(?P<password>{_PASSWORD})
        |secret(?:[_-]?key(?:[_-]base)?)?|token|credentials?
        |(?:api|access|private|auth|account|signing|encryption|master|license)[ _-]?key|(?-i:(?<=[A-Z])_KEY))
    (?P<closed>\\?["']|\*\*|`)? [\])]?
    (?: (?::[ ]?|[ ]) [&\w.\[\]<>|?' ]{{0,30}}? (?:str|string|bytes)\]?\??(?:[ ]\|[ ]\w{{1,12}})? (?=[ ]?=) )?  # a type
    (?P<joint>,?\s{{1,40}}["']?value["']?[:=][ ]?
        |(?<=["']),\r?\n[ \t]{{0,40}}  # the next of a program's arguments
        |[ \t]{{0,20}}(?::=|=>|:|：|=|(?<=["']),|\||\()(?![=:|])(?:\*\*)?[ \t]{{0,20}}
        |(?:[ ](?:for|to|of|on)(?:[ ][\w.@-]{{1,40}}){{1,4}}?)?[ ](?:is|was|ist|est|es|é)(?:[ ]now)?:?[ ]
        |[是为は는]:?[ ]?|[ ]to[ ]|[ ])
    (?=(?:[bf]|\w{{1,20}}(?:::\w{{1,10}})?(?<=Str|rom)\()?
        (?:\\?"(?P<double>[^"\n]{{1,500}}?)\\?"|'(?P<single>[^'\n]{{1,500}})'|`(?P<ticked>[^`\n]{{1,500}})`)
        |(?P<bare>[^\s"'`]{{1,80}}))"""
# A value on the line after its name counts only if it has a digit, and the line holds nothing else.
_ON_NEXT_LINE = (
    r"(?im)(?:(password)|token|key|secret)(?: is)?:\s{0,3}\n(?:```\w{0,10}\n)?(?=\S{0,60}\d)([\w!@#%^&*+/=-]{6,})$"
)
_CODE = r"[A-Za-z_][\w.]*\]?[(\[]|[A-Za-z_]\w*(?:(?:\.|::|->)[A-Za-z_]\w*)+[)!?]*$|[A-Za-z]+<[A-Za-z]|[&*][a-z_]+$"
_PLAIN_WORDS = (
    r"(?i)(?:str|string|text|bytes|int|bool|boolean|any|none|null|nil|undefined|true|false|yes|no|required|optional"
    r"|utf-?8|base64|sha-?\d+|md5|argon2\w*|pbkdf2|oauth2?|1password|(?:var)?char\(?\d+\)?|\d+[a-z]{0,2}-\w+"
    r"|[a-z_]*(?:pass|pwd|secret|token|key|value|input)[a-z_]*)$"
)
# What a setting such as `showPassword` is set to, or the type of a property named `password`.
_CHOICES = (
    r"(?i)(?:true|false|yes|no|on|off|none|null|always|never|ask|auto|prompt|hidden|(?:en|dis)abled|required|optional"
    r"|string|(?:multi)?text|number|boolean|checkbox)$"
)
_STATES = (
    r"(?i)(?:\w+(?:ed|ing|ble|ive|less)|wrong|right|(?:in)?correct|(?:in)?valid|empty|blank|weak|strong|long|short|fine"
    r"|ok|okay|good|bad|safe|(?:in)?secure|(?:un)?set|reset|(?:un)?known|hidden|shown|given|sent|lost|gone|old|new"
    r"|t?here|different|random|public|private|stale|present|absent|mandatory|necessary|enough|below|above|not)$"
)
_OF_ACCESS = r"(?i)api|auth|access|bearer|secret|pass|private|session|refresh|admin|sign|crypt"
_BARE = r"""(?:(?![&;,]\w{1,40}=)[^\s"'`，。、])*"""  # up to the next pair of a query or a connection string
_CLOSERS = ".,;:)}\\"


def find_named(text: str, lower: str, *, is_settings: bool) -> Iterator[Finding]:
    """Yield the values that follow a secret's name. In settings, where there are no sentences, all are sure."""
    places, done = places_of(_SIGNS, lower), 0
    for match in matches_before(_NAMED, text, places, len("encryption_")):
        if match.start() < done:
            continue
        group = match.lastgroup or 0
        start = match.start(group)
        is_quoted = match["bare"] is None
        # A bare value is judged by its start, and read to its end only if it is a secret.
        value = match[group] if is_quoted else re.findall(_BARE, match["bare"])[0].rstrip(_CLOSERS)
        if value and _is_secret(match, value, is_quoted):
            is_sure = _is_surely_secret(match, value, is_settings)
            if not is_quoted and (whole := re.compile(_BARE).match(text, start)):
                value = whole[0].rstrip(_CLOSERS)
            done = start + len(value)
            yield Finding(start, done, PASSWORD if match["password"] else API_KEY, is_sure)
    for match in matches_before(_ON_NEXT_LINE, text, places, 0):
        is_sure = is_password_like(match[2]) if match[1] else is_key_like(match[2])
        yield Finding(*match.span(2), PASSWORD if match[1] else API_KEY, is_sure)


def _is_secret(match: re.Match[str], value: str, is_quoted: bool) -> bool:
    """Tell a secret from the code or the rest of a sentence that may follow its name."""
    if is_stand_in(value) or ((not is_quoted or match["ticked"]) and re.match(_CODE, value)):
        return False
    joint, is_password = match["joint"], bool(match["password"])
    before = match.string[max(match.start() - 30, 0) : match.start()]
    is_option = bool(re.search(r"--[\w-]*$", before))
    if joint.strip() in (",", "|", "("):
        return (is_option or "\n" not in joint) and _is_secret_in_list(match, value, is_quoted)
    is_setting = is_option or (joint == "=" and match["name"].isupper())
    if re.match(_PLAIN_WORDS, value) and not (is_password and (is_quoted or (is_setting and joint == "="))):
        return False
    is_assigned = is_setting or ":" in joint or "=" in joint
    if is_marked(value) and len(value) >= (4 if is_password else 8 if is_assigned else 16):
        return is_setting or joint != " " or not value[0].isdigit()
    if is_setting:
        return is_password or len(value) >= 12
    if is_quoted:
        is_statement = joint != " " or match["name"] == "PASSWORD"  # as in SQL
        return is_statement and (is_password or bool(re.fullmatch(r"[A-Za-z+/=]{16,}", value)))
    return _is_plain_word_secret(match, value)


def _is_secret_in_list(match: re.Match[str], value: str, is_quoted: bool) -> bool:
    """Judge the next argument of a call or cell of a table, which is more often another name than a secret."""
    if re.match(_PLAIN_WORDS, value) or (match["joint"].strip() != "|" and not is_quoted):
        return False
    if not match["password"]:
        return is_key_like(value)
    is_variable = is_quoted and match["name"].isupper() and not value.isupper()
    return is_variable or (is_password_like(value) and "pass" not in value.lower().rstrip("0123456789")[-8:])


def _is_plain_word_secret(match: re.Match[str], value: str) -> bool:
    """Judge a word with no digit or symbol. It counts only if the sentence or the line ends with it."""
    joint, is_password = match["joint"], bool(match["password"])
    end = match.end() + len(value)
    following = match.string[end : end + 2]
    if joint.endswith(("is ", "is: ", "was ", "now ")):
        ends_sentence = re.match(r"[.,]?(?:\n|$)|[.,] ", following)
        return bool(is_password and ends_sentence and not re.match(_STATES, value))
    ends_setting = joint.rstrip("* ").endswith((":", "=")) and following[:1] in ("", "\n")
    return ends_setting and (is_password or (len(value) >= 16 and value.isalpha()))


def _names_something_else(match: re.Match[str], value: str) -> bool:
    """Check for a token or a key in another sense, such as a tokenizer, a colour or a field to sort by."""
    if match["name"].lower() not in ("token", "_key") or not is_identifier(value):
        return False
    prefix = re.findall(r"[\w.-]*$", match.string[max(match.start() - 30, 0) : match.start()])[0]
    return not re.search(_OF_ACCESS, f"{prefix} {value}")


def _is_surely_secret(match: re.Match[str], value: str, is_settings: bool) -> bool:
    if re.search(r"(?i)pass(?:word|phrase)\b", value) and not is_marked(value):  # the label of a form's field
        return False
    if is_settings:
        if re.match(_CHOICES, value) or _names_something_else(match, value):
            return False
        return match["joint"] != " " or is_password_like(value)
    if match["password"]:
        is_told = match["joint"] not in (" ", " to ") or not match["bare"]
        return is_password_like(value) and (is_told or is_key_like(value))
    is_in_address = match.string[match.start() - 1 : match.start()] in ("?", "&") and match["name"] == "token"
    return is_key_like(value) and not is_in_address
