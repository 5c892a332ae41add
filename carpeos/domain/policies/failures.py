"""Tells a failure from a command's output, and picks the lines that say what went wrong. A hook imports this."""

import re

from carpeos.domain.regexes import lazy_regex

MOST_LINES, LONGEST_LINE, MOST_CHARACTERS = 12, 300, 1000
_HEAD, _TAIL = 30_000, 60_000

_ESCAPE = lazy_regex(r"\x1b\[[0-9;?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[\x00-\x08\x0b-\x1f\x7f]")
_QUOTED = lazy_regex(r"""'[^']*'|"(?:[^"\\]|\\.)*"|\\.""", re.DOTALL)
_REDIRECTS_NOWHERE = lazy_regex(r"[\d&]?>\s*(?:&\d|/dev/null)")
_LOOKS = lazy_regex(
    r"(?:cat|head|tail|less|nl|ls|tree|find|fd|grep|egrep|rg|ag|wc|sort|uniq|cut|tr|awk|jq|diff|stat|file|du|pwd|cd"
    r"|echo|printf|which|type|env|printenv|date|sleep|true|test|sed|xargs +(?:grep|cat|wc|ls))(?:\s|$)"
)
_LOOKS_AT_GIT = lazy_regex(
    r"git(?: -C \S+| --no-pager)* (?:(?:status|log|diff|show|blame|grep|ls-files|ls-tree|rev-parse|cat-file)(?:\s|$)"
    r"|(?:branch|remote)(?: (?:-[avr]+|--show-current|--list))*$)"
)
_WRITES = lazy_regex(r">|\$\(|`|\bsed\b(?:(?!\bsed\b)[^|;&])* (?:-\w*i|--in-place)|\s-(?:delete|exec)\b")

# How compilers, test runners, shells and package managers begin or end a line that reports a failure.
_FAILS = lazy_regex(
    r"""(?x)
    ^(?:\[[\w:. -]{1,40}\]\ |│\ )?(?:
        (?:[\w.-]{1,40}:?\ )?(?:error|ERROR|Error|ERR!|fatal|FATAL)(?:\[\w+\]|\ [A-Z]+\d+)?:
        |(?:[\w.-]{1,40}\ )?(?:ERROR|ERR!)\ |npm\ error\ |panic:\ |E\ {3}|E:\ |not\ ok\ \d
        |\s*(?:---\ |[✗✘×❌]\ )?FAIL(?:ED|URE)?\b|BUILD\ FAIL|Traceback\ \(most\ recent
        |(?:\w+\.)*[A-Z]\w*(?:Error|Exception)(?:\ \[\w+\])?:\ |thread\ '.*panicked
        |make(?:\[\d+\])?:\ \*\*\*|Segmentation\ fault|unknown\ (?:flag|command|option)|flag\ provided\ but
        |level=(?:error|fatal)\b|Error\ response\ from|Exception\ in\ thread|\S*Error\ \(\w+\):|.*\(HTTP\ [45]\d\d\)$
        |\ *\d+:\d+\ +error\ |\S+\.py:\d+:\d+:\ [A-Z]+\d|\ *ERR_[A-Z_]+\ |curl:\ \(\d|Cannot\ connect\ to
        |\S+\.\w{1,5}(?::\d+:\d+:|\(\d+,\d+\):|:\d+:(?=\ error))\ (?!warning|note)
        |\ *!\ \[(?:remote\ )?rejected\]|CONFLICT\ \(|\S+:\d+:\ \*\*\*
        |[\w.-]+:\ (?:\S+:\ )*(?:invalid|illegal|unrecognized|cannot)\b
        |[a-z][a-z ]{0,40}\ failed:\ |accepts\ .*\ arg\(s\),\ received|[✗✘]\ \w
        |(?:\(eval\)|zsh|(?:/\w+)*/?(?:ba)?sh):
        |\ *(?:\w+(?:::|\\))+[A-Z]\w*(?:Error|Exception)\b|.*\((?:\w+::)+\w+\)$|\ *SQLSTATE\[|\*\*\ \([A-Z]
        |(?:PHP\ )?(?:Fatal|Parse)\ error:|An\ error\ occurred\ |Error\ in\ .+\ :|\[!\]\ [A-Z].*\b(?:not|[Uu]nable)\b
        |\S+\ ?:\ error\ [A-Z]+\d+:|CMake\ Error\b|(?:.*:\ )?undefined\ reference\ to|e:\ \S+\.kts?:
        |[\w ./-]+:\ .*(?:command\ not\ found|[Nn]o\ such\ file\ or\ \w+|[Pp]ermission\ denied)$
    )
    |^(?:\[(?:ERROR|FATAL)\]|error\ [A-Z])|^(?:=+\ |\s*Tests?:?\ +|\ {2})?[1-9]\d*\ (?:failed|failing)\b"""
)
_TELLS = lazy_regex(
    r"(?i)error|fail|fatal|panic|exception|denied|refused|rejected|cannot|can't|could not|unable|not found|no such"
    r"|unknown|undefined|invalid|missing|expected|timed out|conflict|^\s*\S+\.\w{1,5}:\d+"
)
_PASSES = lazy_regex(r"\s*(?:ok\b|--- (?:PASS|SKIP)|PASS\b|=== (?:RUN|CONT|PAUSE|NAME)|[✓✔?] )|.* PASSED\b")


def only_looks(command: str, *, git_too: bool = True) -> bool:
    """Whether the command reads and searches, and does nothing else. What it prints is then a file's content."""
    bare = _REDIRECTS_NOWHERE.sub("", _QUOTED.sub("_", command))
    parts = filter(None, map(str.strip, re.split(r"[|;&\n]", bare)))
    return not _WRITES.search(bare) and all(
        _LOOKS.match(part) or part.startswith("#") or (git_too and _LOOKS_AT_GIT.match(part)) for part in parts
    )


def hides_exit_code(command: str) -> bool:
    """Whether the shell reports the code of a later command, as behind `| tail` or `|| true`."""
    return bool(re.search(r"[|;\n]", _QUOTED.sub("_", command.strip())))


def reads_as_failure(command: str, output: str) -> bool:
    """By the output alone, for where the exit code is hidden or unknown."""
    if only_looks(command):
        return not only_looks(command, git_too=False) and output.lstrip().startswith(("fatal: ", "error: "))
    return any(_FAILS.search(line[:LONGEST_LINE]) for line in lines_of(output))


def reports_failure(line: str) -> bool:
    return bool(_FAILS.search(line))


def sounds_wrong(line: str) -> bool:
    """Less sure than `reports_failure`: a run that went well may print such a line too."""
    return bool(_TELLS.search(line))


def telling_lines(output: str) -> str:
    """The lines that report the failure, in their order, or else the last ones. Mask the output first."""
    lines = [line[:LONGEST_LINE] for line in dict.fromkeys(lines_of(output)) if not _PASSES.match(line)]
    reports = [line for line in lines if _FAILS.search(line)]
    hints = [line for line in lines if _TELLS.search(line)]
    # The first error is the cause, and the last is the summary.
    wanted = [*reports[:3], *reports[:-3:-1], *hints[:3], *lines[:-3:-1], *reports, *hints, *reversed(lines)]
    chosen, room = set[str](), MOST_CHARACTERS
    for line in dict.fromkeys(wanted):
        if len(chosen) < MOST_LINES and len(line) < room:
            chosen.add(line)
            room -= len(line) + 1
    return "\n".join(line for line in dict.fromkeys(lines) if line in chosen)


def clipped(output: str) -> str:
    """The start and the end of a very long one, in whole lines, so that no secret is cut in two."""
    if len(output) <= _HEAD + _TAIL:
        return output
    return "\n".join([output[:_HEAD].rpartition("\n")[0], output[-_TAIL:].partition("\n")[2]])


def without_escapes(output: str) -> str:
    """Without colours and the other codes that are meant for a terminal."""
    return _ESCAPE.sub("", output.replace("\r", "\n"))


def lines_of(output: str) -> list[str]:
    return [line.rstrip() for line in without_escapes(output).split("\n") if line.strip()]
