"""Whether an act is one that a rule bans."""

import re
from fnmatch import fnmatchcase
from functools import cache

from carpeos.app.context.brief import Limits
from carpeos.app.context.guard import programs
from carpeos.app.context.guard.acts import Act, Site
from carpeos.app.context.guard.line import Line, fits, is_glob, program_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_DELETES = "<deletes>"
"""To delete a folder is to delete what lies deep in it, whose name the call then lacks."""


def is_banned(
    act: Act,
    actions: "Sequence[str]",
    pattern: str,
    unless: "Sequence[str]",
    on: "Sequence[str]",
    naming: "Sequence[str]",
    is_glob_of_line: bool,
) -> bool:
    """The arguments after the act are the fields of a `Ban`."""
    if act.action not in actions or (on and not any(fits(act.site.branch or "", each) for each in on)):
        return False
    if act.line is None:
        return _covers(pattern, act) and not any(_covers(each, act) for each in unless)
    lines = (*act.through, act.line)
    is_whole_match = is_glob_of_line and fnmatchcase(" ".join([act.line.program, *act.line.words[1:]]), pattern)
    return (
        (is_whole_match or act.line.matches(_words(act, pattern)))
        and not any(line.matches(each.split()) for each in unless for line in lines)
        and (not naming or not _names_in(lines).isdisjoint(naming))
    )


def is_within(act: Act, limits: Limits | None, *, is_personal: bool) -> bool:
    """Whether the act is on the rule's branch, in its folder and in its project."""
    branch, folder, replaced_on = limits or (None, None, ())
    site = act.site
    if branch not in (None, site.branch) or site.branch in replaced_on:
        return False
    if folder:
        named = [site.folder, *map(site.resolve, act.line.operands + act.line.values)] if act.line else [act.path]
        return any(f"{site.inside(each)}/".startswith(f"{folder}/") for each in named)
    is_elsewhere = act.line and act.line.program in programs.OF_THEIR_FOLDER and site.inside(site.folder) is None
    return is_personal or not is_elsewhere


def text_of(acts: "Sequence[Act]") -> str:
    """Holds one of the `needles_of` every ban that these acts match."""
    return " ".join(word for act in acts for word in _sure_words(act))


def _sure_words(act: Act) -> list[str]:
    return (
        [act.line.program, *act.line.operands, *act.line.values]
        if act.line
        else [act.path, _DELETES if act.action == "delete" else ""]
    )


def needles_of(action: str, pattern: str, is_glob_of_line: bool) -> set[str]:
    """Pieces of text without any of which no act matches, so that the hook parses only a few of a thousand rules."""
    if action in ("run", "task", "install", "query"):
        first, *rest = pattern.split()
        if is_glob_of_line and is_glob(first):
            return {""}
        names = [each if action == "install" else program_of(each) for each in first.split("|")]
        # A subcommand tells more than its program, if it has only the one spelling.
        if (
            action == "run"
            and rest
            and not is_glob_of_line
            and re.fullmatch(r"[a-z][\w:-]+", rest[0])
            and rest[0] not in _respelt()
        ):
            return {rest[0]}
    else:
        plain = [each for each in pattern.split("/") if each.strip("*.~")] or [""]
        names = plain[-1].split("|")
        if "/" in pattern.strip("/"):
            names.append(_DELETES)
    return {max(re.split(r"\[.*?\]|[*?\s]", name), key=len) for name in names}


@cache
def _respelt() -> set[str]:
    return {word for groups in programs.SPELLINGS.values() for group in groups for word in group.split("=")}


def _words(act: Act, pattern: str) -> list[str]:
    return ["install", *pattern.split()] if act.action == "install" else pattern.split()


def _names_in(lines: "Sequence[Line]") -> set[str]:
    words = (word for line in lines for word in (line.program, *line.operands, *line.values, *line.options))
    return set(re.findall(r"[a-z]+", " ".join(words).lower()))


def _covers(glob: str, act: Act) -> bool:
    """As in .gitignore, a bare name holds at any depth, and a folder for all that is in it."""
    site = act.site
    if glob.startswith(("~", "/", "../")):
        at_root = Site(site.root, site.root, None, site.home, site.exists)
        if _starts_with(act.path.split("/"), at_root.resolve(glob).split("/")):
            return True
    if (relative := site.inside(act.path)) is None:
        return False
    names, wanted = relative.split("/"), glob.strip("/").split("/")
    # People leave out the start of a path. Where the root has what they named, they mean that one.
    is_rooted = glob.startswith("/") or ("/" in glob and site.exists(f"{site.root}/{_plain_start(wanted)}"))
    if is_rooted and act.action == "delete" and names == wanted[: len(names)]:
        return True
    return _starts_with(names, wanted if is_rooted else ["**", *wanted])


def _plain_start(wanted: list[str]) -> str:
    return "/".join(wanted[: next((n for n, name in enumerate(wanted) if is_glob(name)), len(wanted))])


def _starts_with(names: list[str], wanted: list[str]) -> bool:
    if not wanted:
        return True
    if wanted[0] == "**":
        return any(_starts_with(names[skipped:], wanted[1:]) for skipped in range(len(names) + 1))
    return bool(names) and fits(names[0], wanted[0]) and _starts_with(names[1:], wanted[1:])
