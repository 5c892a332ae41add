"""Masks whatever is given to a name or a flag that announces a secret, however harmless the value looks.

Only a value that plainly stands for something else stays: a variable, a placeholder, a path or code.
"""

import re

from carpeos.domain.regexes import compiled, lazy_regex
from carpeos.domain.secrets.shapes import MASK, is_about_a_password

_IN_OTHER_LANGUAGES = "passwort|kennwort|contraseña|mot de passe|senha|пароль|Пароль|비밀번호|비번|パスワード|密码"
_CUES = ("pass", "pw", "secret", "token", "key", "credential", "pin", "bearer", *_IN_OTHER_LANGUAGES.split("|"))
_PASSWORD = rf"pass(?:word|wd|phrase|code)|(?<=[_.-])(?:pass|pwd?)|(?:store|key)pass|(?<=-)pin|{_IN_OTHER_LANGUAGES}"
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
# In running text, where a word about the password may stand in its place.
_IN_PROSE = (
    rf"(?i:(?P<password>{_PASSWORD}|\bpwd?|^pass|(?:\b(?:db|root|admin|user|my|wifi) |: \S{{1,40}} )pass))"
    r"(?: ?[:=] ?|：| (?:is|ist|es|est) |[는은] |是)",
    r"(?i:\b(?:set|change|reset) (?:\w+ ){0,2}(?P<password>password) to )",
    r"(?i:\b(?:login|user|username|connect|with) \S{1,60} (?:[/,] |and )?(?P<password>password) )",
    r"(?i:(?P<password>authorization: (?:bearer|token)|x-[a-z-]{0,20}(?:key|token|secret):) )",
)
# These name a password, but tests pass too, and chips and versions have pins.
_SHORT_NAME = (
    r"(?i:(?<![a-z\d])(?P<password>pass|pwd?|pin(?:[ _-]?(?:code|number))?))"
    rf"(?:\\?[\"']|\*\*)?(?P<sign> ?[:=]|：| is)(?:\*\*)? ?(?!=){_VALUE}"
)
_OF_A_LOGIN = lazy_regex(
    r"(?i:(?<![a-z])(?:log ?(?:in|on)|sign[ -]?in|user(?:name)?|account|credentials?|creds|admin|root|ssh|s?ftp|vpn"
    r"|wi-?fi|ssid|smtp|db|database|e?mail|sim|card|unlock|door|phone|bank|hsm|yubikey)(?![a-z])|\w@\w)"
)
_IN_ANOTHER_SENSE = lazy_regex(
    r"(?i:(?:\b(?:tests?|specs?|checks?|cases?|suites?|builds?|ci|they|all|both|it|you|to|not|\w+n't|should|must|will|can"
    r"|now|still|first|second|third|last|final|next|one|single|each|this|another|version|(?:an?|\d+) \w+|\d+)|--)[ -])$"
)
_ENDS_A_VALUE = lazy_regex(
    r"[ \t]*(?:$|[\r\n,;.!)|/`\"']|\w+[:=])| (?:and|but|so|then|or|if|to|for|on|at|when|should|works?|please|-)\s"
)
_CONTEXT_CHARACTERS = 80
# "The password is in Keychain", where the preposition comes last.
_NO_PARTICLE = "(?![에로으にで])"
_ARGUMENTS = r"(?: [^\n;&|]{0,200}?)?"
# What a password follows in a command, by a word that the command must have.
_COMMANDS = {
    "zip": rf"\b(?:un)?zip{_ARGUMENTS} -P ",
    "7z": rf"\b7za?{_ARGUMENTS} -p",
    "rar ": rf"\b(?:un)?rar{_ARGUMENTS} -h?p",
    "sqlcmd": rf"\bsqlcmd{_ARGUMENTS} -P ?",
    "mongo": rf"\bmongo(?:sh|dump|restore|import|export)?{_ARGUMENTS} -p ",
    "mariadb": rf"\bmariadb(?:-\w+)?{_ARGUMENTS} -p",
    " login ": rf"\b(?:oc|cf|helm registry|skopeo|buildah|oras) login{_ARGUMENTS} -p ",
    "ldap": rf"\bldap[a-z]+{_ARGUMENTS} -w ",
    "smbclient": rf"\bsmbclient{_ARGUMENTS} -U ?[\w.\\/-]{{1,60}}%",
    "ssh-keygen": rf"\bssh-keygen{_ARGUMENTS} -[NP] ",
    "htpasswd": r"\bhtpasswd -[a-zA-Z]*b[a-zA-Z]* \S+ \S+ ",
    "pass:": r" -pass(?:in|out|word)? pass:",
    "requirepass": r"\brequirepass ",
    "securestring": r"ConvertTo-SecureString (?:-String )?",
    " set ": r"\bconfig(?:ure)? set \S{0,80}?(?i:password|token|secret|(?:access|api)_?key) ",
    "secret set": rf"\bgh secret set{_ARGUMENTS} (?:-b|--body) ",
    "twine": rf"\btwine{_ARGUMENTS} -p ",
    "nuget": rf"\bnuget push{_ARGUMENTS} -k ",
    "vault login": r"\bvault login (?=\S*\d)",
    "curl": rf"\bcurl{_ARGUMENTS} (?:-b |--cookie |-H ?(?=.[Cc]ookie: ))[\"']?(?:[Cc]ookie: )?[\w.-]{{1,40}}=",
    "_key=": r"\b[A-Z]{2,20}(?<!CACHE)(?<!SORT)(?<!PUBLIC)_KEY=(?=[\"']?(?=[a-zA-Z]*\d)[a-zA-Z\d]{12})",
    "|": r"\b(?:echo (?:-n )?|printf (?:'?%s'? )?)(?=[^\n|]{1,300}\| ?(?:sudo -S"
    r"|[^\n|]{0,200}(?:--password-stdin|--with-token|secrets? (?:put|set|create)|env add)))",
}
_STAND_IN = lazy_regex(
    r"\$(?:\{.*|\(.*|[A-Z_][A-Z_0-9]*|[a-z_]+|\d|env:\w+)|%\w+%|%\(?\w*\)?s|<[^<>]*>?|\{.*|\[[^\[\]]*\]?|[x*.•_?-]+|…"
    r"|(?:~|\.{1,2})?/[a-z.][\w./-]*|\w+://.*|(?i:your[ _-].*|true|false|null|none|nil|undefined|required|optional)"
    r"|.*\.\.\."
)
_CODE = lazy_regex(
    r"(?:self|this|os|process|env|req|request|settings|config|cfg|conf|args|opts|options|props|form|data|body|params"
    r"|payload|user|input|ctx|secrets|vars?|values|credentials|creds|event|state|import|res|response|session|board)[?!]?[.\[].*"
    r"|[A-Za-z_][\w.:]*(?:\((?:.*[),;])?|\[.*\],?|<.*>,?)|[A-Z]+(?:_[A-Z0-9]+)+"
    r"|(?i:(?:[a-z]+_)*(?:password|passwd|pwd?|pass|passphrase|secret|token|(?:api)?key|credentials?)(?:_[a-z]+)*)"
    r"|(?i:str|string|text|bytes|int|number|bool|boolean|any|varchar|secretstr|await|new|include|omit|same-origin)"
)
# After a flag in prose: "the --token flag", "pass --secret to the script".
_PROSE = frozenset(
    "a an and are argument as at but by can does flag for from if in instead is it not of on option or parameter "
    "should so that the then to value was when which will with".split()
)
_REMARK = lazy_regex(
    r"(?i:always|already|another|anything|because|before|between|different|either|instead|longer|neither|nothing"
    r"|nowhere|present|rather|really|shorter|simply|something|somewhere|stronger|through|unless|weaker|whatever|within"
    r"|without|should|please|minimum|maximum|length|policy|rules?|resets?|manager|strength|change|prompt|support"
    r"|plain|cleartext|(?:auto|case|user|one|write|read|non|re)-.*|incorrecta|falsch|obligatori[ao]|obligatoire)"
)
_SHORTEST_TOKEN = 8
_SHORTEST_IN_PROSE = 6
_SHORTEST_PIN = 4


def mask_announced(text: str) -> str:
    lowered = text.lower()
    if any(cue in lowered for cue in _CUES):
        for pattern in _PATTERNS:
            text = compiled(pattern, re.ASCII).sub(_masked, text)
        for lead in _IN_PROSE:
            text = compiled(lead + _BARE + _NO_PARTICLE, re.ASCII).sub(_masked_unless_a_remark, text)
        text = compiled(_SHORT_NAME + _NO_PARTICLE, re.ASCII).sub(_masked_if_meant, text)
    for cue, lead in _COMMANDS.items():
        if cue in lowered:
            text = compiled(rf"(?P<password>{lead})(?!-){_VALUE}", re.ASCII).sub(_masked, text)
    return text


def _masked_unless_a_remark(match: re.Match[str]) -> str:
    value = _without_punctuation(match["bare"]).rstrip("!?")
    is_a_remark = len(value) < _SHORTEST_IN_PROSE or _REMARK.fullmatch(value) or is_about_a_password(value)
    return match[0] if is_a_remark else _masked(match)


def _masked_if_meant(match: re.Match[str]) -> str:
    """After a short name, the words around it decide whether a password is meant."""
    name, group = match["password"], "quoted" if match["quoted"] else "bare"
    value = _without_punctuation(match[group])
    before = match.string[max(match.start() - _CONTEXT_CHARACTERS, 0) : match.start()].rpartition("\n")[2]
    is_a_pin, is_of_a_login = name.lower().startswith("pin"), bool(_OF_A_LOGIN.search(before))
    is_a_part = before.endswith(("_", ".", "-"))  # As in LED_PIN and two-pass.
    if len(value) < _SHORTEST_PIN or _REMARK.fullmatch(value) or value.endswith("Password"):
        is_meant = False
    elif is_a_pin and value.isdecimal():
        is_meant = True
    elif match["sign"] == "=":
        is_meant = is_of_a_login or not is_a_part
    elif match["sign"] == " is" or _IN_ANOTHER_SENSE.search(before):
        is_meant = False
    else:
        stands_alone = group == "quoted" or _ENDS_A_VALUE.match(match.string, match.start(group) + len(value))
        # In capitals, PASS is a test's result and PIN a password.
        is_likely = name.isupper() == is_a_pin and not is_a_part and value.isalnum()
        is_meant = bool(stands_alone and (is_of_a_login or is_likely))
    return _masked(match) if is_meant else match[0]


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
