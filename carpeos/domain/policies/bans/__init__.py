"""Works out from a rule's words which commands and paths go against it.

A wrong ban costs the agent a round, and a missed one leaves the rule to the brief. So where the words do not say
enough, as in "never push before the tests pass", there is no ban.
"""

import re
from collections.abc import Iterator

import attrs

from carpeos.domain.policies.bans import vocabulary
from carpeos.domain.policies.bans.ban import CHANGES, MAIN_LINES, Ban, run
from carpeos.domain.policies.bans.commands import described_in, packages_in, typed_in
from carpeos.domain.policies.bans.paths import bans_on_files, paths_in
from carpeos.domain.policies.bans.stances import PERMITS, Part, parts_of
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.text.rivals import job_words, members

_LONGEST_RULE = 600
_NO_PROHIBITION = Pattern(
    r"(?:(?:ever|you|to|need to|have to) )*(?:forget|hesitate|worry|mind|bother me|ask|asking|wait|be afraid|mention"
    r"|say|tell"
    r"|suggest|recommend|explain|document|assume|trust|rely|break|ignore(?= )(?!.*hook)"
    r"|skip(?:ping)?(?= )(?!.*(?:hook|commit|husky))"
    r"|leave|omit|problem|sure|working|work$|needed|necessary|required|installed|log|hard-?code|list|describe)»?"
)
_ABOUT_THE_TOOL = Pattern(
    r"(?:ever )?(?:remove|uninstall|replace|upgrade|update|downgrade|bump|disable|configure|pin)»"
)
_PERMISSION = Pattern(
    r"«(?:ask\w*|told|tell\w*|say|said|says|permission|approv\w+|confirm\w*|ok|okay|consent|explicit\w*|sign-?off"
    r"|request\w*"
    r"|go-?ahead|me|my|preguntar\w*|permiso|demander|fragen|rückfrage)»"
)
_BRANCH = r"`?(?:main|master|develop|dev|trunk|staging|production|prod|gh-pages|release(?:/\*)?)`?"
_ON_BRANCH = Pattern(
    rf"«(?P<how>to|on|onto|into|in|from|against|a|en|sur|auf|na|nach|в|_) (?:the |origin[ /])?"
    rf"(?P<names>{_BRANCH}(?:(?: or | and | nor | ?/ ?| , (?:or )?){_BRANCH})*)(?![\w/-]|\.\w)",
    rf"(?P<first>{_BRANCH}) (?=[^\x00-\x7f])|(?<=[^\x00-\x7f] )(?P<last>{_BRANCH})|«(?P<object>{_BRANCH})(?: branch)?$",
)
_SHARED_BRANCH = Pattern(r"«(?:shared|protected|public|default) branch")
_ENVIRONMENT = Pattern(
    r"«(?:prod|production|producción|prd|live(?= d))»|本番|프로덕션|운영|生产|«(?P<other>staging|heroku)»"
)
_PRODUCTION = ("prod", "production", "prd", "live")
_CANNOT_BE_SEEN = Pattern(
    r"«(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|weekends?|at night|(?:in|for|from) (?:ci|the ci|dockerfiles?"
    r"|docs"
    r"|the readme|(?:shell |bash )?scripts|examples|commit messages|tests|code|comments)|with (?:failing|broken|red"
    r"|a \w+)"
    r"|on \w+ files|more than|in the same|at (?:once|the same)|for (?:every|each)|in parallel|in (?:the )?(?:fore"
    r"|back)ground)»"
)
_CHOOSES = Pattern(
    r"«(?:use[sd]?|using|always|only|prefer|stick|switch\w*|moved|migrated|standardi[sz]ed?|going with|package manager"
    r"|repo|project|monorepo|shop|managed|with|format|usa\w*|utilis\w+|nutzen|verwenden|использу\w+)»|使|用|사용"
)
_WANTS_A_BRANCH = Pattern(
    r"«(?:main|master)(?: branch)? is (?:protected|off[- ]limits|read[- ]?only)»",
    r"«(?:never|don'?t|do not) touch (?:the )?(?:main|master)(?: branch)?(?: directly)?\s*(?:$|[.,;!](?:\s|$))",
    r"«always (?:work|commit) (?:on|in|to) (?:a )?(?:new |feature |separate )+branch",
    r"«always (?:create|make|use) (?:a )?(?:new |feature |separate )*branch",
)
_ONLY_A_PATH = Pattern(r"(?:(?:the|in|à|any|their) (?:\w+ )?)?\S*[./]\S*(?: \w+)?")
_GENERATED = Pattern(r"^(.+?) (?:is|are) (?:all )?(?:auto-?|machine[- ]|code-?)?(?:generated|vendored)»")


@attrs.frozen
class Bans:
    stated: tuple[Ban, ...] = ()
    chosen: frozenset[str] = frozenset()
    """The tools that the rule settles on."""
    rivals: tuple[str, ...] = ()
    """The programs that this choice gives up, unless another rule chooses them too."""


def bans_in(statement: str) -> Bans:
    if len(statement) > _LONGEST_RULE:
        return Bans()
    parts = parts_of(statement)
    asked = [part for part in parts if part.stance == "asks"]
    exceptions = [each for part in parts for each in part.conditions if each.stance == "except"]
    allowed = [command for part in (*asked, *exceptions) for command in typed_in(part.text)[0]]
    typed = [command for part in parts for command in typed_in(part.text)[0]]
    allowed += [each for each in vocabulary.WRAPS if " " in each and each in typed]
    tool = next((each.split()[0] for each in typed if each.split()[0] in vocabulary.PROGRAMS), "")
    bans = [ban for part in parts if part.stance == "forbids" for ban in _forbidden(part, tool)]
    banned = {ban.pattern for ban in bans}
    named = {pattern.split()[0] for pattern in banned}
    bans += [ban for part in asked for ban in _required(part)]
    if _WANTS_A_BRANCH.within(statement):
        bans += [Ban(("run",), "git commit", on=MAIN_LINES), run("git push * main|master")]
    if not bans and (generated := _GENERATED.regex.search(statement)):
        bans += [Ban(("edit",), glob) for glob in paths_in(generated[1])]
    spared = tuple(glob for part in (*asked, *exceptions) for glob in paths_in(part.text))
    bans = [_sparing(ban, allowed, spared) for ban in bans]
    choices = [choice for part in parts for choice in _choices(part, statement) if choice[0] not in banned]
    chosen = frozenset(name for name, _ in choices)
    families = {family for _, family in choices}
    rivals = (_program(name) for _, name, family in members() if family in families)
    return Bans(tuple(dict.fromkeys(bans)), chosen, tuple(sorted(set(rivals) - chosen - named)))


def _forbidden(part: Part, tool: str) -> list[Ban]:
    """By its own words, or else with what it leaves out: its object, its verb, or the tool that the rule is about."""
    readings = [f"{part.text} {subject}".strip() for subject in part.subjects or [""]]
    if any("forget" in each for each in part.subjects):
        return []
    if part.verb_before and _ONLY_A_PATH.covers(part.text):
        readings.append(f"{part.verb_before} {part.text}")
    if tool and part.text.partition(" ")[0] in vocabulary.SUBCOMMANDS and len(part.text.split()) == 1:
        readings.insert(0, f"{tool} {part.text}")
    return next(filter(None, (_forbidden_by(text, part) for text in readings)), [])


def _forbidden_by(text: str, part: Part) -> list[Ban]:
    if _NO_PROHIBITION.opens(text):
        return []
    conditions = " ".join(f"{each.mark} {each.text}" for each in part.conditions if each.stance == "if")
    is_conditional = bool(conditions) and not _PERMISSION.within(conditions)
    described, rest = described_in(text, shortest=2)
    commands, rest = typed_in(rest)
    briefly, rest = described_in(rest)
    described += briefly
    files = bans_on_files(text, conditions)
    if files and all(len(each.split()) == 1 or each in ("git add", "git commit") for each in commands):
        is_history = any("create" not in ban.actions and "edit" in ban.actions for ban in files)
        others = [ban for ban in described if ban.pattern not in vocabulary.ROUTINE]
        return others + (files if is_history or not is_conditional else [])
    if _CANNOT_BE_SEEN.within(text) or re.search(r"\b(?:every|each)\b", conditions):
        return []
    if _ABOUT_THE_TOOL.opens(text):
        commands = [each for each in commands if " " in each]
    commands = [each for each in commands if _stands_alone(each, described)]
    bans = [*map(run, commands), *_with_options(described, commands), *packages_in(text)]
    if described and all(each.startswith("* ") for each in commands):
        bans = bans[len(commands) :]
    missing, _ = typed_in(conditions.removeprefix("without")) if conditions.startswith("without") else ([], "")
    if re.match(r"touch (?!or run)", text):
        bans = [attrs.evolve(ban, unless=(vocabulary.LOOKING,)) if ban.pattern in commands else ban for ban in bans]
    if missing and all(each.startswith("* ") for each in missing):
        bans = [attrs.evolve(ban, unless=tuple(missing)) for ban in bans]
    elif re.match(r"without (?:a |an |naming |specifying )[\w ]*(?:name|path|file|argument|filter|target)", conditions):
        bans = [attrs.evolve(ban, pattern=f"{ban.pattern} $") for ban in bans]
    elif "where" in conditions.lower():
        bans = [attrs.evolve(ban, unless=("* * where",)) for ban in bans]
    elif is_conditional:
        bans = [ban for ban in bans if ban.pattern not in vocabulary.ROUTINE or _ON_BRANCH.within(conditions)]
    return [*filter(None, (_narrowed(ban, f"{rest} {conditions}".strip()) for ban in bans)), *files]


def _stands_alone(command: str, described: list[Ban]) -> bool:
    """ "Don't install npm packages globally" names npm, and bans less than all of it."""
    return " " in command or not described or not any(command in ban.pattern.split()[0].split("|") for ban in described)


def _with_options(described: list[Ban], commands: list[str]) -> list[Ban]:
    """ "Don't commit with --no-verify" bans the two together."""
    options = [each[2:] for each in commands if each.startswith("* ")]
    if not options:
        return described
    plain = [ban for ban in described if " -" not in ban.pattern]
    narrowed = [attrs.evolve(ban, pattern=f"{ban.pattern} {option}") for ban in plain for option in options]
    return narrowed if len(plain) == len(described) else described


def _narrowed(ban: Ban, text: str) -> Ban | None:
    """To the branch or the environment that the rule names."""
    if not ban.pattern.startswith("git "):
        if environment := _ENVIRONMENT.regex.search(text):
            return attrs.evolve(ban, naming=(environment["other"].lower(),) if environment["other"] else _PRODUCTION)
        return ban
    if found := _ON_BRANCH.regex.search(text):
        named = found["names"] or found["first"] or found["last"] or found["object"]
        names = {name.strip("`") for name in re.findall(_BRANCH, named.lower())}
    elif _SHARED_BRANCH.within(text):
        names = {*MAIN_LINES, "develop"}
    else:
        return _to_its_remote(ban, text)
    branches = sorted("release*" if name.startswith("release") else name for name in names)
    how = (found["how"] or "").lower() if found else ""
    if how == "onto" or (ban.pattern.startswith("git push") and how != "from"):
        return attrs.evolve(ban, pattern=f"{ban.pattern} * {'|'.join(branches)}")
    return attrs.evolve(ban, on=tuple(branches))


def _to_its_remote(ban: Ban, text: str) -> Ban | None:
    """A commit or a push "to" something that is no known branch."""
    target = re.search(
        r"[_,] +(?:to|on|onto|into) (?!(?:the |any |a )?(?:remote|origin|git|repo|your own))(?:the )?(\S+)", text
    )
    if not target or ban.pattern not in vocabulary.ROUTINE:
        return ban
    return run(f"git push {target[1]}") if ban.pattern == "git push" and text.endswith(target[1]) else None


def _required(part: Part) -> Iterator[Ban]:
    """What breaks "always go through this", "always pass that" and "only edit here"."""
    if any(each.stance == "if" and not each.mark.lower().startswith("when") for each in part.conditions):
        return
    commands, rest = typed_in(part.text)
    for wrapper, wrapped in vocabulary.WRAPS.items():
        if any(f"{each} ".startswith(f"{wrapper} ") for each in commands):
            named = [each for each in wrapped.split() if each in part.text.replace("`", " ").split()]
            yield from (Ban(("run",), each, (wrapper,)) for each in named or wrapped.split())
    if part.mark.lower() == "always" and (option := re.search(r"(?:with|pass|add|use) `?(--?[\w=-]+)", part.text)):
        bases = [each.replace(f" {option[1]}", "") for each in commands if not each.startswith("* ")]
        for ban in [*map(run, bases)] or described_in(rest.partition(" with")[0])[0]:
            yield attrs.evolve(ban, unless=(f"* {option[1]}",))
    is_confined = part.mark.lower() == "only" and re.match(r"(?:edit|touch|change|modify|work) ", part.text)
    if is_confined and (inside := paths_in(part.text)) and all("/" in each for each in inside):
        yield Ban(CHANGES, "**", tuple(inside))


def _sparing(ban: Ban, commands: list[str], paths: tuple[str, ...]) -> Ban:
    """With what the rule itself allows, where that is not the very thing that it bans."""
    if not {"run", "task", "install"} & set(ban.actions):
        narrower = tuple(each for each in paths if not ban.pattern.startswith(each.rstrip("/")) or each.startswith("."))
        return attrs.evolve(
            ban, unless=tuple(dict.fromkeys(each for each in ban.unless + narrower if each != ban.pattern))
        )
    words = set(ban.pattern.replace("|", " ").split())
    others = [each for each in commands if not words.issuperset(each.split())]
    if ban.actions == ("install",):
        others = [each for each in others if " " in each and not each.endswith((" add", " install"))]
    pattern = ban.pattern
    others += vocabulary.ONLY_LOOKS.get(pattern, ())
    if any("--force-with-lease" in each for each in commands):
        pattern = pattern.replace("|--force-with-lease", "")
    return attrs.evolve(ban, pattern=pattern, unless=tuple(dict.fromkeys((*ban.unless, *others))))


def _choices(part: Part, statement: str) -> Iterator[tuple[str, str]]:
    """The tools that a part settles on for the whole of their job, each with its family."""
    text = part.text.lower().replace("`", "")
    is_choice = part.stance in ("asks", "explains") and (
        _CHOOSES.within(f"{part.mark} {text}") or len(statement.split()) < 4
    )
    if not is_choice or any(each.stance == "if" for each in part.conditions) or "/" in text:
        return
    if part.mark.lower() in PERMITS or re.search(r"\b(?:used to|was|also|mcp)\b", text):
        return
    purpose = re.search(r"\b(?:for|in|to) (?!all\b|every|any|\w+ (?:repo|project|codebase|monorepo))(.+)", text)
    for spelling, name, family in members():
        if family in vocabulary.TOOL_FAMILIES and re.search(rf"(?<![\w.-]){re.escape(spelling)}(?![\w-]|\.\w)", text):
            jobs = [word[:4] for word in f"{job_words(family)} deps unit {spelling}".split()]
            is_for_its_job = not purpose or any(word.startswith(tuple(jobs)) for word in purpose[1].split())
            is_everyday = name in ("black", "hatch", "nose", "docker", "karma", "ava") and not any(
                job in text for job in jobs[:-1]
            )
            if is_for_its_job and not is_everyday:
                yield _program(name), family


def _program(name: str) -> str:
    return vocabulary.PROGRAM_OF.get(name, name)
