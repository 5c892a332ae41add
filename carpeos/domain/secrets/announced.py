"""Masks whatever is given to a name or a flag that announces a secret, however harmless the value looks.

Only a value that plainly stands for something else stays: a variable, a placeholder, a path or code.
"""

import re

from carpeos.domain.secrets.shapes import MASK

_CUES = ("pass", "pwd", "secret", "token", "key", "credential", "pin")
_PASSWORD = r"pass(?:word|wd|phrase|code)|(?<=[_.-])pass|(?<=[_.-])pwd|(?<=-)pin"
_TOKEN = r"secret|token|credentials?|(?:api|access|secret|private|auth|account|licen[sc]e|encryption|master)[_-]?key"
_NAME = rf"(?i:(?P<password>{_PASSWORD})|{_TOKEN})"
_QUOTED = r"""\\?(?P<quote>["'])(?P<quoted>(?:(?!\\?(?P=quote))(?:\\.|[^\n\\])){1,300}+)\\?(?P=quote)"""
# `&name=` starts the next field of a URL, and `;Name=` that of a connection string.
_BARE = r"""(?P<bare>(?:(?![&;][A-Za-z][\w ]{0,30}=|\\n)[!#-&(-_a-~À-ž]){1,4000}+)"""
_VALUE = f"(?:{_QUOTED}|{_BARE})"
_PATTERNS = (
    # password=value, as in a shell, a URL or an .env file
    rf"{_NAME}=(?!=){_VALUE}",
    # "password": "value" and password = 'value'
    rf"""{_NAME}\\?["']?[ \t]{{0,8}}(?::=|=>|[=:])[ \t]{{0,8}}{_QUOTED}""",
    # password: value and password = value, as a whole line of YAML or INI
    rf"(?m:^[ \t-]{{0,40}}[\w.-]{{0,40}}?{_NAME}[ \t]{{0,8}}(?P<line>[=:])[ \t]{{1,8}}{_BARE}[ \t\r]*$)",
    # --password value
    rf"(?<![\w-])--?+(?!no-|ask-|with-|use-|show-|max-)[a-z-]{{0,30}}?{_NAME} {{1,4}}(?!-){_VALUE}",
)
_STAND_IN = re.compile(
    r"\$(?:\{.*|\(.*|[A-Z_][A-Z_0-9]*|[a-z_]+|\d|env:\w+)|%\w+%|%\(?\w*\)?s|<[^<>]*>?|\{.*|\[[^\[\]]*\]?|[x*.•_?-]+|…"
    r"|(?:~|\.{1,2})?/[a-z.][\w./-]*|\w+://.*|(?i:your[ _-].*|true|false|null|none|nil|undefined|required|optional)"
    r"|.*\.\.\."
)
_CODE = re.compile(
    r"(?:self|this|os|process|env|req|request|settings|config|cfg|conf|args|opts|options|props|form|data|body|params"
    r"|payload|user|input|ctx|secrets|vars?|values|credentials|creds|event|state|import|res|response|session)[?!]?[.\[].*"
    r"|[A-Za-z_][\w.:]*(?:\((?:.*[),;])?|\[.*\],?|<.*>,?)|[A-Z]+(?:_[A-Z0-9]+)+"
    r"|(?i:(?:[a-z]+_)*(?:password|passwd|pwd?|pass|passphrase|secret|token|(?:api)?key|credentials?)(?:_[a-z]+)*)"
    r"|(?i:str|string|text|bytes|int|number|bool|boolean|any|varchar|secretstr|await|new|include|omit|same-origin)"
)
# After a flag in prose: "the --token flag", "pass --secret to the script".
_PROSE = frozenset(
    "a an and are argument as at but by can does flag for from if in instead is it not of on option or parameter "
    "should so that the then to value was when which will with".split()
)
_SHORTEST_TOKEN = 8


def mask_announced(text: str) -> str:
    lowered = text.lower()
    if any(cue in lowered for cue in _CUES):
        for pattern in _PATTERNS:
            text = re.sub(pattern, _masked, text, flags=re.ASCII)
    return text


def _masked(match: re.Match[str]) -> str:
    parts = match.groupdict()
    group = "quoted" if parts.get("quoted") else "bare"
    value = match[group] if group == "quoted" else _without_punctuation(match[group])
    if MASK in value or _STAND_IN.fullmatch(value) or len(value) < (3 if parts["password"] else _SHORTEST_TOKEN):
        return match[0]
    if group == "bare" and (_CODE.fullmatch(match[group]) or _CODE.fullmatch(value) or value.lower() in _PROSE):
        return match[0]
    if not parts["password"] and (" " in value or (parts.get("line") and value.isalpha() and value.islower())):
        return match[0]
    start = match.start(group) - match.start()
    return f"{match[0][:start]}{MASK}{match[0][start + len(value) :]}"


def _without_punctuation(value: str) -> str:
    """What ends the sentence or the call that the value stands in."""
    value = value.rstrip(".,;:")
    return value.rstrip(")") if "(" not in value else value
