"""The commands that a part of a rule names: as they are typed, or by what they do."""

import re
from collections.abc import Iterator
from functools import cache

from carpeos.domain.policies.bans import vocabulary
from carpeos.domain.policies.bans.ban import Action, Ban, run
from carpeos.domain.policies.bans.phrases import PHRASES
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.text.rivals import members
from carpeos.domain.regexes import lazy_regex

_WORD = lazy_regex(r"`[^`]+`|&&|[^\s`]+")
_OPTION = lazy_regex(r"--?[A-Za-z\d][\w.|-]*(?:=\S*)?|--")
_ARGUMENT = lazy_regex(r"[\w./:*@~=+^|-]+", re.ASCII)
_VARIABLE = lazy_regex(r"[A-Z][A-Z\d_]+=\S+")
_SCRIPT = lazy_regex(r"(?:\./|bin/|scripts/)[\w./-]*\w|[\w./-]+\.(?:sh|bash|ps1)")
_SOURCE = lazy_regex(r"[\w./-]+\.(?:py|js|ts|mjs|rb|php)")
# A command is the same however it is launched.
_LAUNCHER = lazy_regex(r"^(?:python3?|php|npx|bunx|bundle exec|(?:uv|poetry) run|pnpm exec) (?=[^\s-]+\S* \S)")
_RUNS = Pattern(
    r"«(?:run|runs|running|ran|execute|executing|call|calling|invoke|invoking|type|launch|ejecutes|lance[sz]?)»"
)
_USES = Pattern(_RUNS.source, r"«(?:use|uses|using|with|via|through|bare|plain|raw|system)»")
_PLACES = ("on", "in", "into", "inside", "from", "against", "of", "about")
_LISTS = frozenset({"or", "nor", "and", "/", ",", "ni", "o", "oder", "ou"})
_NAMED_TASK = Pattern(r"«(?:run|execute|call|use)\w* (?:the )?`?([a-z][\w:-]+)`? (?:script|task|target)»(?! \S+\.\w)")
_BARE_TASK = Pattern(r"«run(?:ning)? ([a-z][\w:-]{3,})(?=\s*$| (?:against|on|locally|yourself|here|again)»)")
_ADDS = Pattern(
    r"«(?:add|install|introduc|reintroduc|pull|bring|depend|instal|agreg|añad)\w*(?: in| on| back)?»|追加|安装|추가"
)
_LIBRARIES = frozenset(
    """
    lodash underscore ramda jquery moment axios request left-pad enzyme bluebird core-js dotenv uuid classnames
    numpy boost lombok guava testify openssl anyhow nokogiri devise
    """.split()
)
_NOT_PACKAGES = frozenset(
    """
    comments comment emojis emoji tests test docs docstrings logging logs features code files types type new more
    extra unnecessary packages dependencies deps anything things yourself claude todos fallbacks
    """.split()
)
_CALLED_A_PACKAGE = (["package"], ["library"], ["lib"], ["gem"], ["crate"])
_PACKAGE_FAMILIES = """js tests|browser tests|bundler|orm|ui framework|server framework|state|styling|ui kit|charts
    |dates|http client|validation|logging|dataframes|learning|jobs|js formatter|js linter|python formatter
    |python linter"""


def typed_in(text: str) -> tuple[list[str], str]:
    """The commands that are spelt out, as patterns, and the text without them."""
    words = _WORD.findall(text)
    commands: list[str] = []
    rest: list[str] = []
    at = 0
    while at < len(words):
        found, length = _command_at(words, at, is_listed=bool(commands) and words[at - 1] in _LISTS)
        if not found and commands and rest[-2:-1] == ["_"] and rest[-1] in _LISTS:
            found, length = _alternative(commands[-1], words, at), 1
        if len(found) == 1 and found[0].startswith("* -") and commands and not commands[-1].startswith("* "):
            # "git commit with --no-verify"
            commands[-1] += found.pop()[1:]
        elif len(found) == 1 and commands and commands[-1].startswith("* ") and rest[-1] in ("to", "with", "on", "in"):
            # "--no-verify with git commit"
            commands[-1] = found.pop() + commands[-1][1:]
        elif len(found) == 1 and at and words[at - 1] in ("with", "using", "via") and " " not in found[0]:
            # "restart it with systemctl"
            found[0] += f" {words[0]}" if words[0] in vocabulary.SUBCOMMANDS - {"run"} else ""
        commands += found
        rest.append("_" if found else words[at])
        at += length if found else 1
    return [_LAUNCHER.sub("", each) for each in commands], " ".join(rest)


def described_in(text: str, shortest: int = 1) -> tuple[list[Ban], str]:
    """The actions that are described in at least `shortest` words, and the text without those."""
    bans = [
        Ban(("task",), f"{found[1]}|{found[1]}[:_-]*|*[:_-]{found[1]}") for found in _NAMED_TASK.regex.finditer(text)
    ]
    text = _NAMED_TASK.removed_from(text)
    for phrase, commands in PHRASES:
        found = phrase.regex.search(text)
        if found and len(found[0].split()) >= shortest and not _is_typed(text[: found.start()], found[0]):
            bans += map(_listed, commands)
            text = f"{text[: found.start()]} , {text[found.end() :]}"
    if shortest == 1 and not bans and (found := _BARE_TASK.regex.search(text)) and not _ends(found[1]):
        bans += [Ban(("task",), found[1]), run(found[1])]
    return bans, text


def packages_in(text: str) -> Iterator[Ban]:
    """A known library wherever it is the object, and any name that is the whole object of "add" or "install"."""
    known = _LIBRARIES | _known_packages()
    words = [word.strip("`").lower() for word in _WORD.findall(_ADDS.regex.sub(" + ", text))]
    is_object = True
    for number, word in enumerate(words):
        following = words[number + 1 : number + 2]
        is_whole = not following or _ends(following[0]) or following in (*_CALLED_A_PACKAGE, ["+"])
        is_added = (
            ("+" in words[:number] or following in _CALLED_A_PACKAGE)
            and _ARGUMENT.fullmatch(word)
            and word not in _NOT_PACKAGES
        )
        is_partly = following in (["in"], ["for"]) and not {"this", "anything", "new", "the"} & set(words[number:])
        if (
            is_object
            and is_whole
            and not is_partly
            and not _ends(word)
            and (word in known or (is_added and word != "+"))
        ):
            name = word.removesuffix(".js") if word == "moment.js" else word
            yield Ban(("install",), f"{name}|{name}-es|{name}.*|@types/{name}|*.*/{name}")
        elif not (
            word in ("+", "use", "using", "import", "want", "the", "ever", "more", "uses", "a") or word in _LISTS
        ):
            is_object = is_object and not word.isascii()


@cache
def _known_packages() -> frozenset[str]:
    families = {each.strip() for each in _PACKAGE_FAMILIES.split("|")}
    return frozenset(spelling for spelling, _, family in members() if family in families)


def _is_typed(before: str, phrase: str) -> bool:
    """The "run build" of `npm run build` describes nothing."""
    return phrase.startswith("run ") and "".join(before.replace("`", " ").split()[-1:]) in vocabulary.PROGRAMS


def _listed(command: str) -> Ban:
    kind, _, rest = command.partition(" ")
    actions: dict[str, Action] = {"task": "task", "install": "install", "query": "query"}
    return Ban((actions[kind],), rest) if kind in actions else run(command.strip())


def _command_at(words: list[str], at: int, *, is_listed: bool) -> tuple[list[str], int]:
    word, before = words[at], " ".join(words[max(0, at - 2) : at])
    is_run = _RUNS.within(before) or is_listed or before.endswith("script")
    if word.startswith("`"):
        return _in_code(word.strip("`").split(), is_run=is_run, is_used=_USES.within(before) or not before), 1
    if _VARIABLE.fullmatch(word):
        return [f"env {word}"], 1
    if _OPTION.fullmatch(word.replace("/", "|")) and word != "--":
        return [f"* {word.replace('/', '|')}"], 1
    names = [vocabulary.PROGRAM_OF.get(each, each) for each in word.lower().removeprefix("./").split("/")]
    if len(names) > 1 and all(name in vocabulary.PROGRAMS | vocabulary.EVERYDAY_PROGRAMS for name in names):
        return names, 1
    program = names[-1] if len(names) == 1 or _SCRIPT.fullmatch(word) else ""
    arguments = _arguments(words[at + 1 :])
    if program in vocabulary.EVERYDAY_PROGRAMS:
        first = arguments[0].split("|")[0] if arguments else ""
        is_alone = not before and all(each in _LISTS or each in ("here", "please") for each in words[1:2])
        is_command = first in vocabulary.SUBCOMMANDS or bool(re.search(r"[-:./]", first))
        is_known = is_command or is_run or (not arguments and (_USES.within(before) or is_alone))
    else:
        is_file = _SCRIPT.fullmatch(word) or _SOURCE.fullmatch(word)
        is_tool = program and re.fullmatch(r"[a-z][\w-]+", word) and any(map(_OPTION.fullmatch, arguments[:2]))
        is_known = program in vocabulary.PROGRAMS or bool(is_run and (is_file or (is_tool and not _ends(word))))
        program = word.rpartition("/")[2] if is_file else program
    if not arguments and words[at - 1 : at] and words[at - 1] in _PLACES and not _OPTION.search(before):
        return [], 1
    if not is_known or _RUNS.covers(word) or (not arguments and program in vocabulary.TOO_COMMON_ALONE - {"git"}):
        return [], 1
    return [" ".join([program, *arguments])], 1 + len(arguments)


def _in_code(words: list[str], *, is_run: bool, is_used: bool) -> list[str]:
    words = [word for word in words if not re.fullmatch(r"<.*>|\.\.\.|…|\$", word)]
    if not words or not all(map(_ARGUMENT.fullmatch, words)) or "|" in words:
        return []
    if _OPTION.fullmatch(words[0]):
        return [" ".join(["*", *words])]
    if _VARIABLE.fullmatch(words[0]):
        return [" ".join([*words[1:], words[0]]) if words[1:] else f"env {words[0]}"]
    program = words[0].rpartition("/")[2]
    is_known = program in vocabulary.PROGRAMS or (program in vocabulary.EVERYDAY_PROGRAMS and (is_used or words[1:]))
    is_like_one = words[0].islower() and (
        any(map(_OPTION.fullmatch, words)) or (is_used and _SCRIPT.fullmatch(words[0]))
    )
    return [" ".join([program, *words[1:]])] if program and (is_known or is_run or is_like_one) else []


def _arguments(words: list[str]) -> list[str]:
    arguments: list[str] = []
    for word in words:
        has_option = any(map(_OPTION.fullmatch, arguments))
        is_plain = word.isalpha() and word not in ("origin", "main", "master", "prod", "production")
        takes_value = arguments and arguments[-1] in ("-m", "-n", "-e", "--context", "--profile", "--env")
        if _ends(word) or not _ARGUMENT.fullmatch(word) or word == "|" or (has_option and is_plain and not takes_value):
            break
        is_choice = re.fullmatch(r"-*[a-z][\w:-]*(?:/-*[a-z][\w:-]*)+", word, re.IGNORECASE) and "origin" not in word
        arguments.append(word.replace("/", "|") if is_choice else _as_typed(word) if is_plain else word)
    return arguments


def _as_typed(word: str) -> str:
    """For "NPM INSTALL" and "no apt installs"."""
    word = word.lower() if word.isupper() else word
    return word[:-1] if word.endswith("s") and word[:-1] in vocabulary.SUBCOMMANDS else word


def _alternative(command: str, words: list[str], at: int) -> list[str]:
    """The `destroy` of "terraform apply or destroy"."""
    *start, _ = command.split()
    word = words[at].strip("`")
    stands_alone = all(map(_ends, words[at + 1 : at + 2])) and not _ends(word) and _ARGUMENT.fullmatch(word)
    return [" ".join([*start, word])] if start and start != ["*"] and stands_alone else []


def _ends(word: str) -> bool:
    word = word.lower()
    is_adverb = word.endswith("ly") and word.isalpha() and word != "apply"
    return word in vocabulary.ENDS_A_COMMAND or word in _LISTS or is_adverb or not word.isascii()
