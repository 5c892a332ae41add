"""The files that a part of a rule names, and what it says may not be done to them."""

import re
from difflib import get_close_matches

from carpeos.domain.policies.bans import vocabulary
from carpeos.domain.policies.bans.ban import CHANGES, Action, Ban
from carpeos.domain.policies.text.patterns import Pattern

_DELETES = Pattern(r"«(?:delet|remov|wip|eras|nuk|borr|elimin|supprim|lösch|apag|удал)\w*|«rm»|削除|消さ|삭제|지우|删")
_VERBS: list[tuple[Pattern, tuple[Action, ...]]] = [
    (
        Pattern(
            r"«(?:touch|modif|chang|alter|mess|tamper|fiddl|refactor|reformat|(?:hand-?)?edit|updat|patch|tweak|rewrit"
            r"|overwrit|toqu|toca|cambi|mex|[aä]nder|anfass|bearbeit|tocca|трога|меня|редактир|измен|прав)\w*",
            r"«writ(?:e|es|ing|ten) (?:\w+ )?(?:to|in|into|under)»|«go near»",
            r"触|さわ|編集|変更|修正|いじ|書き換|수정|건드|변경|편집|改|动|動|碰|编辑",
        ),
        CHANGES,
    ),
    (
        Pattern(
            r"«(?:read|reading|open|opening|cat|print|view|access|look (?:at|in|into|inside)|peek|dump|display|leas"
            r"|leer"
            r"|lis|lire|lies|lesen|leia|читай|читать)»|読|開か|읽|열지|读|查看"
        ),
        ("read",),
    ),
    (_DELETES, ("delete",)),
    (Pattern(r"«(?:renam\w+|move|moving)»"), ("delete",)),
    (
        Pattern(
            r"«(?:creat\w+|add|adding|put|generate|make(?! (?:any )?(?:change|edit))|new|write(?! \w* ?(?:to|in)))»"
            r"|作成|作ら|创建|新建"
        ),
        ("create",),
    ),
    (Pattern(r"«(?:commit\w*|check(?:ed)? in|stage|git add|push)»|コミット|커밋|提交|коммит"), ("commit",)),
]
_OFTEN_MISTYPED = ("touch", "modify", "delete", "commit", "overwrite")
_BY_HAND = Pattern(
    r"«(?:by hand|hand[- ]?edit\w*|manual\w*|directly|a mano|à la main|von hand)»|手動|手で|直接|직접|手动"
)
_EXISTING = Pattern(
    r"«(?:existing|old|older|past|previous|already|applied|merged|committed|shipped|released)»|既存|기존|已有"
)
_NAME = r"`?[\w.@*-]+`?"
_FOLDER = (
    r"(?:folders?|director(?:y|ies)|dirs?|submodule|module|tree|ordner|verzeichnis"
    r"|フォルダ|ディレクトリ|폴더|디렉[터토]리|目录|文件夹)(?![a-z])"
)
_DESCRIBED = "|".join(
    rf"(?P<named{number}>(?:{name})(?![\w/-]|\.\w| {_FOLDER}))" for number, (name, _) in enumerate(vocabulary.FILES)
)
_MENTION = Pattern(
    r"(?<![\w./*~-])(?:"
    r"(?P<extension>\.[a-z][\w.]*)`? files?»(?<!env file)(?<!env files)"
    rf"|{_DESCRIBED}"
    r"|(?P<path>[\w.~*@\[\]-]*(?:/[\w.*@\[\]{}-]*)+|[\w*-]*(?:\.[\w*-]+)*\.[a-z*][\w*-]*)"
    rf"|(?:carpeta|dossier|pasta|cartella|ordner|папк\w|folder|directory) (?P<after>{_NAME})(?=\s*(?:$|,))"
    rf"|(?P<before>{_NAME}) {_FOLDER}"
    r"|(?:(?<=thing in )|(?<=thing under )|(?<=files in )|(?<=files under )"
    rf"|(?<=thing inside ))(?P<within>{_NAME})(?=\s*(?:$|,|or |and ))"
    rf"|(?P<bare>(?-i:{'|'.join(sorted(vocabulary.BARE_NAMES))}))(?![\w.])"
    r")"
)
_PREPOSITION = r"(?:in|inside|under|within|into|to|from|of|at|on|for|with|about|en|dans|de)"
# "the version in package.json" is a part of a file, which the guard cannot tell from the rest of it.
_A_PART = Pattern(rf"(?P<what>[^\s,]+) {_PREPOSITION} (?:(?:the|our|my|any|la|el|le) )?(?:\w+ )?`?$")
_WHOLE = Pattern(
    r"(?:\w*thing|files?|code|stuff|contents?|sources?|folders?|any|none|all|ones?|data|migrations?|snapshots?"
    r"|fixtures?"
    r"|stubs|clients?|types|bindings|protos|schemas?|workflows?|configs?|manifests|scripts|assets|output|docs|tests"
    r"|specs"
    r"|translations|libs|libraries|modules|charts|notebooks|keys|certs|secrets|\w+ly|hand|or|and|is|lives?|nada|rien"
    r"|nichts"
    r"|ending|archivos|fichiers|dateien|_)"
)
_IN_A_LIST = Pattern(
    r"[\s,`/&]*(?:«(?:or|and|nor|the|any|our|my|in|under|anything|files?|folders?|eg|like|ni|o|y|ou|et|oder"
    r"|und)»[\s,`]*|[^\x00-\x7f]+\s*)*"
)
_PARTS = ("version", "scripts", "dependencies", "'s")
_MAY_FOLLOW = frozenset("file files folder folders dir directory contents tree that which".split())


def bans_on_files(text: str, conditions: str = "") -> list[Ban]:
    first, _, rest = text.partition(" ")
    text = " ".join([*(get_close_matches(first, _OFTEN_MISTYPED, 1, 0.8) or [first]), rest])
    actions = [action for verb, actions in _VERBS if verb.within(_without_paths(text)) for action in actions]
    bans = []
    for glob in paths_in(text) if actions else ():
        kept = set(actions)
        if _BY_HAND.within(text) and not _DELETES.within(text):
            kept.discard("delete")
        is_history = ("migrat" in glob or "alembic" in glob) and not text.startswith("touch or run")
        if "edit" in kept and (_EXISTING.within(f"{text} {conditions}") or (is_history and not _BY_HAND.within(text))):
            kept.discard("create")
        if "commit" in kept and _EXISTING.within(text) and "edit" in kept:
            kept.discard("commit")
        if kept == {"create"} and re.search(r"anything to \S*\.\w+$", text):
            kept.add("edit")
        if kept == {"create"} and not re.search(r"(?:creat|new|generat|files?|anything|mak|writ)", text, re.IGNORECASE):
            continue
        unless = vocabulary.TEMPLATES if glob.startswith(".env") and "*" in glob else ()
        bans.append(Ban(tuple(sorted(kept)), glob, unless))
    return bans


def paths_in(text: str) -> list[str]:
    """The first that is named as a whole, and those listed with it. A path outranks a description of the same files."""
    globs: list[str] = []
    described: list[str] = []
    end = None
    for found in _MENTION.regex.finditer(text):
        kind, name = found.lastgroup or "", found[found.lastgroup or 0].strip("`").rstrip(".")
        between, following = text[end : found.start()], text[found.end() :].lstrip("`").split()[:1]
        if name.lower() in vocabulary.NOT_FILES or name.lower() in vocabulary.ENDS_A_COMMAND or _is_verbs(name):
            continue
        if end is None and not _is_whole(between):
            return []
        if end is not None and not _IN_A_LIST.covers(between) and not (described and _is_whole(f"files {between}")):
            break
        is_described = kind.startswith("named")
        if following and (
            following[0] in _PARTS or ((is_described or kind == "bare") and not _may_follow(following[0]))
        ):
            continue
        if not re.search(r"\b(?:or|and|nor)\b", between):
            described = []
        if is_described:
            globs += described
            described = vocabulary.FILES[int(kind.removeprefix("named"))][1].split()
        else:
            globs.append(_glob(kind, name))
        end = found.end()
    return [glob for glob in (*globs, *described) if glob.strip("/*.")]


def _glob(kind: str, name: str) -> str:
    if kind == "extension":
        return name if name in (".gitignore", ".npmrc") else f"*{name}"
    if kind != "path" and kind != "bare":
        return f"{name}/"
    if re.fullmatch(r"_[a-z\d]+\.\w+", name):
        return f"*{name}"
    return name.removeprefix(".") if name.startswith("./") else name


def _is_whole(before: str) -> bool:
    part = _A_PART.regex.search(before)
    return (
        not part
        or _WHOLE.covers(part["what"])
        or any(verb.within(part[0]) for verb, _ in _VERBS[:3] if verb.opens(part[0]))
    )


def _may_follow(word: str) -> bool:
    word = word.lower()
    return (
        word in vocabulary.ENDS_A_COMMAND
        or word in _MAY_FOLLOW
        or not (word.isascii() and word.isalpha())
        or word.endswith("ly")
    )


def _is_verbs(name: str) -> bool:
    """As in "edit/delete"."""
    names = name.split("/")
    return len(names) > 1 and all(any(verb.covers(each) for verb, _ in _VERBS) for each in names)


def _without_paths(text: str) -> str:
    def blanked(found: re.Match[str]) -> str:
        return found[0].replace("/", " ") if _is_verbs(found[0]) else " "

    return _MENTION.regex.sub(blanked, text)
