"""What a tool call would do: the programs that it runs, and the files that it reads and changes."""

import posixpath
import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from carpeos.app.context.guard import powershell, programs, shell
from carpeos.app.context.guard.line import Line, program_of

_DEEPEST = 8
_LONGEST_EXPANSION = 4096
_ARGUMENTS_OF_A_TARGET = 20
_RUNS_NO_FILE = {"python": (), "node": ("-e", "--check"), "ruby": ("-e",), "perl": ("-e",), "php": ("-l", "-r")}
_OPENED = r"""(?:open|Path|(?:write|append|read)File(?:Sync)?)\(\s*['"]([^'"\n]+)['"]\s*(,\s*['"][wa]|\)\.write)?"""


class Site:
    """Where a call is made. Paths are absolute, with slashes."""

    def __init__(self, root: str, folder: str, branch: str | None, home: str, exists: Callable[[str], bool]) -> None:
        self.root = root
        self.folder = folder
        self.branch = branch
        self.home = home
        self.exists = exists

    def copy(self) -> "Site":
        return Site(**vars(self))

    def resolve(self, path: str) -> str:
        for name in ("~", "$HOME", "${HOME}"):
            if path == name or path.startswith(f"{name}/"):
                path = self.home + path.removeprefix(name)
        return posixpath.normpath(path if path[1:3] == ":/" else posixpath.join(self.folder, path))

    def inside(self, path: str) -> str | None:
        """Relative to the root, or None for a path outside it."""
        prefix = posixpath.join(self.root, "")
        return path[len(prefix) :] if f"{path}/".startswith(prefix) else None


class Act:
    """`run`, `task`, `install` and `query` have a line. `read`, `edit`, `create`, `delete` and `commit` have a path."""

    def __init__(
        self, action: str, site: Site, *, line: Line | None = None, path: str = "", through: tuple[Line, ...] = ()
    ) -> None:
        self.action = action
        self.site = site.copy()
        self.line = line
        self.path = path
        self.through = through
        """The lines that run this one, outermost first: `sudo`, `uv run`, or the variables set before it."""


def file_act(action: str, path: str, site: Site) -> Act:
    """To `write` is to edit a file that is there, or to create one."""
    path = site.resolve(path)
    if action == "write":
        action = "edit" if site.exists(path) else "create"
    return Act(action, site, path=path)


def shell_acts(script: str, site: Site, *, is_powershell: bool = False) -> list[Act]:
    return list(_Walk(site.copy(), {}, is_powershell).text(script, ()))


class _Walk:
    """Follows a script's `cd`, its changes of branch and its plain variables."""

    def __init__(self, site: Site, variables: dict[str, str], is_powershell: bool) -> None:
        self._site = site
        self._variables = variables
        self._is_powershell = is_powershell

    def text(self, text: str, through: tuple[Line, ...]) -> Iterator[Act]:
        return self.script(shell.parse(powershell.as_posix(text) if self._is_powershell else text), through)

    def script(self, script: shell.Script, through: tuple[Line, ...]) -> Iterator[Act]:
        for each in script:
            if isinstance(each, list):
                yield from self._subshell(each, through, self._is_powershell)
                continue
            for mark, path in each.redirections:
                yield file_act("read" if mark == "<" else "write", self._expanded(path), self._site)
            words = [*map(self._expanded, each.words)]
            while words and words[0] in programs.KEYWORDS:
                del words[0]
            if words[:1] == ["for"] and len(words) > 3:
                self._variables[words[1]] = words[3]
            else:
                yield from self._run(words, each, through)

    def _subshell(self, script: shell.Script | str, through: tuple[Line, ...], is_powershell: bool) -> Iterator[Act]:
        inner = _Walk(self._site.copy(), dict(self._variables), is_powershell)
        yield from inner.text(script, through) if isinstance(script, str) else inner.script(script, through)
        if inner._site.inside(inner._site.folder) is not None:
            self._site.branch = inner._site.branch

    def _expanded(self, word: str) -> str:
        if "$" not in word:
            return word
        known = self._variables | {"PWD": self._site.folder}
        # Each `a=$a$a` would double a value.
        return re.sub(r"\$\{?(\w+)\}?", lambda found: known.get(found[1], found[0])[:_LONGEST_EXPANSION], word)

    def _run(self, words: list[str], command: shell.Command, through: tuple[Line, ...]) -> Iterator[Act]:
        count = next((n for n, word in enumerate(words) if not _is_assignment(word)), len(words))
        if (count and words[:count] != words) or words[:1] == ["export"]:
            through = (*through, Line(["env", *(words[:count] or words[1:])]))
            yield Act("run", self._site, line=through[-1])
        if count == len(words) or words[0] == "export":
            self._variables.update(word.partition("=")[::2] for word in words if _is_assignment(word))
            return
        line = Line(words[count:])
        if len(through) > _DEEPEST or (line.program == "command" and line.has("-v")):
            return
        equivalent = powershell.equivalent_of(line.words, command, with_aliases=self._is_powershell)
        if equivalent is None:
            yield from self._perform(line, command, through)
        elif "--dry-run" not in equivalent:
            if equivalent[0] != line.program:  # A trigger may name the cmdlet itself.
                yield Act("run", self._site, line=line, through=through)
            yield from self._perform(Line(equivalent), command, (*through, line))

    def _perform(self, line: Line, command: shell.Command, through: tuple[Line, ...]) -> Iterator[Act]:
        site = self._site_of(line)
        for each in _spellings(_as_meant(line, site)):
            yield Act("run", site, line=each, through=through)
            through = (*through, each)
            yield from (Act(action, site, line=Line(what), through=through) for action, what in _jobs(each, command))
            yield from self._inner(each, command, through)
            if programs.ELSEWHERE.isdisjoint(outer.program for outer in through):
                yield from (file_act(action, path, site) for action, path in _files(each, command, site))
        self._follow(line)

    def _inner(self, line: Line, command: shell.Command, through: tuple[Line, ...]) -> Iterator[Act]:
        program, operands = line.program, line.operands
        if program in ("pwsh", "powershell", "cmd") and (script := _script_given_to(line)):
            yield from self._subshell(script, through, is_powershell=True)
        elif program == "eval" or (program in programs.SHELLS and (line.has("-c") or not operands)):
            text = " ".join(operands if program == "eval" else operands[:1]) or command.input
            yield from self._subshell(text, through, program == "eval" and self._is_powershell)
            if command.piped_from and command.piped_from.words and text in ("", "-"):
                piped = Line(["pipe", program_of(command.piped_from.words[0]), "sh"])
                yield Act("run", self._site, line=piped, through=through)
        elif program == "find" and (start := next((n for n, w in enumerate(line.words) if w == "-exec"), 0)):
            words = [_found_by(line) if word == "{}" else word for word in line.words[start + 1 :]]
            yield from self._run([word for word in words if word not in (";", "+")], command, through)
        elif program in programs.INTERPRETERS and not any(map(line.has, _RUNS_NO_FILE.get(program, ("-n",)))):
            yield from self._run(line.from_operand(0), command, through)
        elif skipped := line.known(programs.RUNS_ANOTHER):
            words = line.from_operand(int(skipped[-1]) + (line.name != program and line.name in programs.RUNS_ANOTHER))
            if program == "ssh":
                yield from self._subshell(" ".join(words), through, is_powershell=False)
                return
            if program == "xargs" and command.piped_from and command.piped_from.words[:1] == ["find"] and words:
                words = [*words, _found_by(Line(command.piped_from.words))]
            yield from self._run(words, command, through)

    def _site_of(self, line: Line) -> Site:
        """`git -C` and its like work in another folder."""
        site = self._site.copy()
        for option, folder in pairwise(line.words[1:3]):
            if option in ("-C", "--prefix", "--cwd", "--dir", "--directory") and option in line.known(programs.VALUED):
                site.folder = site.resolve(folder)
        return site

    def _follow(self, line: Line) -> None:
        site, operands = self._site, line.operands
        if line.program in ("cd", "pushd"):
            # A folder that only the shell can work out is most often the repository's root.
            folder = operands[0] if operands else "~"
            is_known = folder != "-" and not folder.replace("$HOME", "~").startswith("$")
            site.folder = site.resolve(folder) if is_known else site.root
        elif line.name in ("git checkout", "git switch") and "--" not in line.words:
            made = [
                name for option, name in pairwise(line.from_operand(0)) if option.lower() in ("-b", "-c", "--create")
            ]
            if made or (len(operands) == 2 and not site.exists(site.resolve(operands[1]))):
                site.branch = (made or operands)[-1]


def _is_assignment(word: str) -> bool:
    return "=" in word and word.partition("=")[0].isidentifier()


def _script_given_to(line: Line) -> str:
    """All that follows PowerShell's `-Command`, or the `/c` of cmd.exe."""
    starts = (number for number, word in enumerate(line.words, 1) if word.lower() in ("-c", "-command", "/c"))
    return " ".join(line.words[next(starts, len(line.words)) :])


def _as_meant(line: Line, site: Site) -> Line:
    """With what the program would fill in, such as the branch that a bare `git push` goes to."""
    if line.words[1:] == [] and line.program == "yarn":
        return Line(["yarn", "install"])
    if line.program == "redis-cli":
        return Line([word.lower() for word in line.words])
    if line.program.startswith("python") and line.words[1:2] == ["-m"] and "." in "".join(line.words[2:3]):
        return Line([line.words[0], f"{line.words[2].replace('.', '/')}.py", *line.words[3:]])
    if line.name == "git stash" and not line.operands[1:]:
        return Line([*line.words, "push"])
    if line.name == "git branch" and line.has("--delete") and line.has("--force"):
        return Line([*line.words, "-D"])
    if line.name in ("git merge", "git rebase"):
        return Line([*line.words, *(each.removeprefix("origin/") for each in line.operands if "origin/" in each)])
    if line.program in ("terraform", "tofu") and line.operands[:1] == ["apply"] and line.has("-destroy"):
        return Line([line.program, "destroy", *line.words[1:]])
    if line.name != "git push":
        return line
    specs = line.operands[2:] or ([] if line.has("--tags") else ["HEAD"])
    implied = [option for mark, option in (("+", "--force"), (":", "--delete")) if any(s[:1] == mark for s in specs)]
    targets = [spec.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/") for spec in specs]
    named = set(line.operands[2:])
    kept = [word for word in line.words if word not in named]
    return Line([*kept, *implied, *((site.branch or each) if each == "HEAD" else each for each in targets)])


def _spellings(line: Line) -> Iterator[Line]:
    yield line
    if line.operands and (also := programs.ALSO.get(line.name)):
        yield Line([*also, *line.from_operand(0)[1:]])
    elif also := programs.ALSO.get(line.program):
        yield Line([*also, *line.words[1:]])
    elif line.program in programs.NODE_MANAGERS and line.operands:
        is_run = line.operands[0] == "run"
        yield Line([line.program, *(line.from_operand(1) if is_run else ["run", *line.from_operand(0)])])


def _jobs(line: Line, command: shell.Command) -> Iterator[tuple[str, list[str]]]:
    """What is the same whichever program does it: running a task, adding a package, sending a query."""
    operands, options = line.operands, sorted(line.options)
    for depth, name in ((1, line.program), (2, line.name)):
        if operands[depth:] and operands[depth - 1] in programs.INSTALLS.get(name, ()):
            for package in operands[depth:]:
                if not package.startswith((".", "/", "$")):
                    yield "install", ["install", _package_name(package), *options]
            return
    if kind := programs.TASKS.get(line.program):
        named = [each for each in operands if each not in ("run", "task")]
        for number, task in enumerate(named if kind == ["all"] else named[:1]):
            arguments = named[number + 1 : number + 1 + _ARGUMENTS_OF_A_TARGET] if kind == ["all"] else named[1:]
            yield "task", [task.rpartition(":")[2] if task[:1] == ":" else task, *arguments, *options]
    elif "." in line.program[1:] or line.words[0].startswith(("./", "bin/", "script")):
        yield "task", [line.program.partition(".")[0], *line.words[1:]]
    if line.program in programs.SQL_CLIENTS:
        piped = command.piped_from.words[1:] if command.piped_from else []
        for statement in ";".join([*operands, *line.values, command.input, *piped]).lower().split(";"):
            if len(words := statement.split()) > 1:
                yield "query", words


def _package_name(named: str) -> str:
    """Without its version."""
    return (named[:1] + re.split(r"[@=<>~!\[:^]", named[1:])[0]).lower()


def _files(line: Line, command: shell.Command, site: Site) -> Iterator[tuple[str, str]]:
    operands = line.operands[1:] if line.program == "git" else line.operands
    has_own_script = line.program in ("sed", "perl", "ruby", "grep", "rg") and (line.has("-e") or line.has("-f"))
    # BSD's sed takes an empty word after -i.
    rest = [each for each in operands if each][0 if has_own_script else 1 :]
    if any(map(line.has, line.known(programs.IN_PLACE))):
        yield from (("edit", path) for path in (rest if line.program in ("sed", "yq", "awk") else operands))
    if line.name == "git rm" and line.has("--cached"):
        return
    for effect in line.known(programs.FILES):
        action, _, which = effect.partition(":")
        paths = {"all": operands, "rest": rest, "sources": operands[:-1], "last": operands[1:][-1:]}[which]
        if which == "last" and paths and (paths[0].endswith(("/", ".")) or site.exists(f"{site.resolve(paths[0])}/")):
            paths = [posixpath.join(paths[0], posixpath.basename(each)) for each in operands[:-1]]
        yield from ((action, path) for path in paths if path)
    if line.program == "find" and line.has("-delete"):
        yield "delete", _found_by(line)
    for option, path in pairwise(line.words):
        if (line.program, option) in (("curl", "-o"), ("curl", "--output"), ("wget", "-O")):
            yield "write", path
    if line.program in ("python", "node"):
        for found in re.finditer(_OPENED, "\n".join([*line.words, command.input])):
            yield ("write" if found[2] or found[0].startswith(("write", "append")) else "read"), found[1]


def _found_by(find: Line) -> str:
    """One path that stands for all that `find` gives."""
    names = [name for option, name in pairwise(find.words) if option == "-name"]
    start = find.words[1] if find.words[1:] and not find.words[1].startswith("-") else "."
    return posixpath.join(start, names[0] if names else "*")
