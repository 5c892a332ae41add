"""Version 1 of the masker. Ids hash its output, so it never changes: new rules go into `announced`.

A secret is known by its own shape (a vendor's prefix, a JWT, a private key) or by what introduces it (a name, a
header, a URL). Randomness alone is never enough, so commit hashes and ids stay. Each pattern starts at a literal and
repeats possessively or within a bound, which keeps the time linear.
"""

import re
from collections.abc import Callable

import attrs

from carpeos.domain.regexes import compiled, lazy_regex

MASK = "[secret]"

_LONGEST_NAME = 40

# Not `\b`: Japanese or Korean may touch a key, and so may the `\n` of a pasted string.
_START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt]))"

_VENDOR_KEYS = {
    ("sk-",): r"sk-[\w-]{20,}+",
    ("k_live_", "k_test_", "whsec_"): r"(?:[sr]k_(?:live|test)|whsec)_\w{16,}+",
    ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"): r"(?:gh[pousr]|github_pat)_\w{20,}+",
    ("glpat-", "glrt-", "xai-", "pplx-", "gocspx-", "tvly-"): r"(?:glpat|glrt|xai|pplx|GOCSPX|tvly)-[\w-]{20,}+",
    ("xox", "xapp-"): r"(?:xox[abeoprs]|xapp)-[\w-]{10,}+",
    ("akia", "asia"): r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])",
    ("aiza", "ya29."): r"(?:AIza|ya29\.)[\w-]{30,}+",
    ("hf_", "npm_", "gsk_", "sbp_", "r8_"): r"(?:hf|npm|gsk|sbp|r8)_[A-Za-z0-9]{30,}+",
    ("shpat_", "_v1_", "lin_api_", "ntn_"): r"(?:shpat|do[opr]_v1|lin_api|ntn)_[A-Za-z0-9]{30,}+",
    ("sb_secret_", "dckr_pat_", "hvs."): r"(?:sb_secret_|dckr_pat_|hvs\.)[\w-]{20,}+",
    ("pypi-age",): r"pypi-AgE[\w-]{40,}+",
    ("sg.",): r"SG\.[\w-]{16,}+\.[\w-]{16,}+",
    ("age-secret-key-",): r"AGE-SECRET-KEY-1[A-Z0-9]{40,}+",
    ("eyj",): r"eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]++){0,3}",
    (":aa",): r"(?:bot)?\d{8,10}:AA[\w-]{30,}+",
}

_KEY_LABEL = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
# A key that was pasted without its last line ends where its base64 does.
_PRIVATE_KEY = (
    rf"(?P<value>-----BEGIN{_KEY_LABEL}"
    rf"(?:(?:[^-]|-(?!----))*+-----END{_KEY_LABEL}|(?:(?:\s|\\[nr])*+[A-Za-z0-9+/=]{{16,}}+)++))"
)

# What a password follows in a command.
_LEADS = {
    "mysql": r"mysql[^\n]{0,200}? -p",
    "sshpass": r"sshpass -p ?",
    " login ": r"(?:docker|podman|az) login(?: [^\n;&|]{0,200}?)? -p ",
    "redis-cli": r"redis-cli(?: [^\n;&|]{0,200}?)? -a ",
    "--password": r"--password (?!-|(?:flag|option|argument|parameter|from|with|when|instead)\b)",
    "identified by": r"IDENTIFIED BY (?=[\"'])",
}

_PASSWORD_NAMES = r"pass(?:word|wd|phrase)|(?<=_)pass|pwd|passwort|contraseña|mot de passe|비밀번호|パスワード|密码"
_TOKEN_NAMES = r"secret|token|credentials?|(?:api|access|secret|private|auth|account)[ _-]?key|토큰|トークン"
_NAMED = (
    rf"(?:(?P<password>{_PASSWORD_NAMES})|(?P<token>{_TOKEN_NAMES})|key(?:_base)?|[?&]sig(?:nature)?|키|キー)"
    r"(?:\\?[\"'`]|\*\*| (?:for|of|on|to)(?: [\w.@-]{1,40}+){1,3}?(?= is |: ))?"
    r"(?:(?P<sign>[ \t]{0,40}(?::=|=>|[=:：]))(?:\*\*(?= ))?[ \t]{0,40}"
    r"|(?:(?P<verb> (?:is|was)(?: now|:)?| ist| es| est|[는은は是])| to| -)? ?(?<![a-z]))"
    r"(?:\\?(?P<quote>[\"'`])(?P<quoted>[^\s\"'`\\][^\n\"'`\\]{2,300}+)(?=\\?(?P=quote))"
    r"|(?P<bare>(?:(?![\"'`,;\\]|&\w{1,40}=)[!-~À-ž]){3,4000}+))"
)

_PLACEHOLDER = lazy_regex(
    r"\$(?:[{(]|[A-Za-z_]+$|[A-Z_0-9]+$)|[<\[{(]|%[(s]|%\w+%$|[~.]{0,2}/[a-z.]|\w+://|[x*.•_-]+$|your[ _-]|.*\.\.\.$",
    re.IGNORECASE,
)
_CODE = lazy_regex(r"[A-Za-z_][\w.]*[(\[<]|[A-Za-z_]\w*(?:[?!]?\.[A-Za-z_]+\d{0,2})+[)}\]]*$|[A-Z]+(?:_[A-Z]+\d?)+$")
_TERM = lazy_regex(
    r"(?:argon2|[bs]crypt|pbkdf2|sha-?\d|md5|aes-?\d|base\d\d|utf-?\d|oauth2|[ehpr]s\d{3}|ed25519|rsa-?\d|uuid|u?int\d|1password"
    r"|\d+[-+]?(?:char|bit|byte|digit|day|hour|min))[\w-]{0,16}$|(?:true|false|null|none|nil|undefined|required)$",
    re.IGNORECASE,
)
# What is said about a password, or is its type, and so is not the password. Shorter words never count.
_DESCRIPTION = lazy_regex(
    r".*(?:ed|ing|ble|ly|ive|ory|ary|al|[ae]nt|ous|less|ion|str|text|type|field|input|hash|valid)$|.*(?:pass|pw)"
    r"|(?:(?:in|un)?(?:correct|secure|safe|known|set)|hidden|secret|private|public|strong|simple|random|unique|default"
    r"|shown|broken|forgotten|chosen|written|stolen|enough|below|above|elsewhere|varchar|number|boolean|object)$",
    re.IGNORECASE,
)
_CLAUSE_END = lazy_regex(r"[.!]?[ \t]{0,40}(?:$|[\r\n。(]|,|です|입니다)|[.!;] | (?:and|but|for|so|if) ")


def _has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def _is_opaque(value: str, length: int) -> bool:
    """Whether it has a long run that mixes letters and digits, as names made of words do not."""
    return any(
        len(run) >= length and _has_digit(run) and not run.isdigit() for run in re.findall(r"[A-Za-z0-9+/]+", value)
    )


def is_about_a_password(word: str) -> bool:
    """Such as "required", "bcrypt" or `user.password`."""
    return bool(_DESCRIPTION.match(word) or _TERM.match(word) or _CODE.match(word))


def _is_stand_in(value: str) -> bool:
    return MASK in value or bool(_PLACEHOLDER.match(value))


def _whole(match: re.Match[str]) -> tuple[int, int] | None:
    return match.span("value")


def _unless_stand_in(match: re.Match[str]) -> tuple[int, int] | None:
    return None if _is_stand_in(match["value"]) else match.span("value")


def _unless_words(match: re.Match[str]) -> tuple[int, int] | None:
    """`sk-learn-compatible-estimator` and `Bearer authentication` are words; a key has digits or mixed case."""
    tail = match["value"][4:]
    return match.span("value") if _has_digit(tail) or sum(map(str.isupper, tail)) > 2 else None


def _unless_term(match: re.Match[str]) -> tuple[int, int] | None:
    value = match["value"]
    is_mixed = _has_digit(value) and not value.isdigit()
    return _unless_stand_in(match) if is_mixed and not (_TERM.match(value) or _CODE.match(value)) else None


def _named_value(match: re.Match[str]) -> tuple[int, int] | None:
    """Prose and code follow these names too, so the weaker the name, the more the value must show."""
    group = "quoted" if match["quoted"] else "bare"
    value = match[group] if match["quoted"] else match[group].rstrip(".:?)}")
    if _is_stand_in(value) or _TERM.match(value) or (group == "bare" and _CODE.match(value)):
        return None
    start = match.start(group)
    return (start, start + len(value)) if _is_secret(value, match) else None


def _is_secret(value: str, match: re.Match[str]) -> bool:
    name = match["password"] or match["token"]
    if not name:
        return _is_opaque(value, 20) and (bool(match["sign"]) or value != value.lower())
    if name.isupper() and match["sign"] == "=":
        return len(value) >= (4 if match["password"] else 8) and not _CODE.match(value)
    if match["token"]:
        return _is_token(value, match) if match["sign"] else _is_opaque(value, 12)
    return _is_password(value, match)


def _is_token(value: str, match: re.Match[str]) -> bool:
    is_literal = value.isalpha() and bool(match["quoted"] or match["token"].isupper())
    return _is_opaque(value, 8) or (len(value) >= 16 and " " not in value and (_has_digit(value) or is_literal))


def _is_password(value: str, match: re.Match[str]) -> bool:
    if match["quoted"] and (match["sign"] or match["verb"] or match["password"].isupper()):
        is_phrase = "phrase" in match["password"].lower()
        return (value.count(" ") < 2 or is_phrase) and bool(match["sign"] or not _DESCRIPTION.match(value))
    if _is_a_word_given_as_one(value, match):
        return True
    unlike_a_word = _has_digit(value) or bool(re.search(r"[!@#$%^&*+][A-Za-z]", value))
    if match["sign"]:
        is_setting = match["sign"] == "=" and value.isalpha() and "pass" not in value.lower()
        return len(value) >= 4 and (unlike_a_word or is_setting)
    return len(value) >= 6 and unlike_a_word and " " not in value


def _is_a_word_given_as_one(value: str, match: re.Match[str]) -> bool:
    """As in "the password is swordfish", where nothing follows that would make the word part of a remark."""
    if not (match["bare"] and (match["sign"] or match["verb"]) and len(value) >= 6 and value.rstrip("!").isalpha()):
        return False
    ends_its_clause = _CLAUSE_END.match(match.string, match.start("bare") + len(value))
    return bool(ends_its_clause) and not _DESCRIPTION.match(value.rstrip("!"))


@attrs.frozen
class _Rule:
    cues: tuple[str, ...]
    """Lower-case. Looking for these first spares ordinary text the pattern."""
    pattern: str
    secret_span: Callable[[re.Match[str]], tuple[int, int] | None]

    def apply(self, text: str) -> str:
        pattern = compiled(self.pattern, re.ASCII)
        kept = []
        kept_until = position = 0
        while match := pattern.search(text, position):
            if span := self.secret_span(match):
                kept.append(text[kept_until : span[0]])
                kept_until = position = span[1]
            else:  # In "the secret password: x", the harmless value of one name is the next name.
                position = max(match.start() + 1, match.end() - _LONGEST_NAME)
        return MASK.join([*kept, text[kept_until:]])


_RULES = (
    _Rule(("private key",), _PRIVATE_KEY, _whole),
    _Rule(("://",), r"://[^\s/:@\"'\[]{0,200}+:(?P<value>[^\s/\"']{1,300})@(?=[\w\[])", _unless_stand_in),
    _Rule(("://",), r"://[\w.-]{1,80}+:(?!\d*+/)(?P<value>[\w+/=]{1,300}+)@(?=\w)", _whole),
    _Rule(("://",), r"://(?P<value>[\w-]{20,300}+)@", _unless_words),
    _Rule(("hooks.slack.com",), r"hooks\.slack\.com/(?:services|workflows)/(?P<value>[\w/]{20,}+)", _whole),
    _Rule(("/api/webhooks/",), r"discord(?:app)?\.com/api/webhooks/(?P<value>\d++/[\w-]{20,}+)", _whole),
    _Rule(("akia", "asia"), r"A[KS]IA[A-Z0-9]{16}[\s,:/|]{1,8}+(?:and )?(?P<value>[A-Za-z0-9+/]{40}+)", _unless_words),
    *(_Rule(cues, rf"{_START}(?P<value>{shape})", _unless_words) for cues, shape in _VENDOR_KEYS.items()),
    _Rule(("bearer",), r"(?i:bearer) {1,4}(?P<value>[\w~+/=.-]{11,}[\w=])", _unless_words),
    _Rule(
        ("authorization",),
        r"(?i:authorization[\"']?[:=] {0,4}[\"']?(?:(?:basic|token|bearer) |(?=\w{20})))(?P<value>[\w+/=-]{6,}+)",
        _unless_words,
    ),
    _Rule(
        ("curl",), r"curl [^\n]{0,300}?(?<= )(?:-u|--user) [\"']?[\w.@-]{1,80}:(?P<value>[^\s\"']++)", _unless_stand_in
    ),
    *(_Rule((cue,), rf"{lead}[\"']?(?P<value>[^\s\"'`]{{4,}}+)", _unless_stand_in) for cue, lead in _LEADS.items()),
    _Rule(("</password>",), r"(?i:<password>(?P<value>[^<\n]{3,300}+)</password>)", _unless_stand_in),
    _Rule(("cookie:",), r"(?i:cookie:[^\n]{0,300}?(?:sess|sid|auth)[\w.-]{0,20}+=)(?P<value>[\w%.+/=-]{16,}+)", _whole),
    _Rule(("pw", "pass"), r"(?i:\b(?:pw|pass) ?[:=] ?)(?P<value>[\w!@#$%^&*+-]{6,}+)(?![(\[]|\.\w)", _unless_term),
    _Rule(
        (
            *("pass", "pwd", "secret", "token", "credential", "key", "sig=", "signature=", "contraseña"),
            *("비밀번호", "토큰", "키", "パスワード", "トークン", "キー", "密码"),
        ),
        f"(?i:{_NAMED})",
        _named_value,
    ),
)


def mask_for_ids(text: str) -> str:
    """The text with each key, token and password replaced by `[secret]`. Masking it again changes nothing."""
    while (masked := _mask_once(text)) != text:
        text = masked  # A mask can uncover the start of another secret.
    return text


def _mask_once(text: str) -> str:
    lowered = text.lower()
    for rule in _RULES:
        if any(cue in lowered for cue in rule.cues):
            text = rule.apply(text)
    return text
