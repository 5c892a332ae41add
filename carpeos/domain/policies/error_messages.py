"""Finds the error messages in an output, and tells whether two of them report the same error. A hook imports this.

A message is a wording with names filled in. Most errors are the same whatever the names are, as a lint rule is in
any file. Some are about the name itself: one missing module says nothing of another.
"""

from carpeos.domain.policies.failures import lines_of, reports_failure, sounds_wrong
from carpeos.domain.regexes import lazy_regex

_MOST_MESSAGES = 6
_LONGEST_LINE = 300
_SAME_WORDING, _SAME_WORDING_OF_A_RULE = 0.75, 0.5
_WORDS_THAT_TELL_APART, _FEWEST_LETTERS = 4, 10

# What runners, loggers and shells put before a line, and then where in the source it points.
_PREFIX = lazy_regex(
    r"^(?:\[[\w:. /-]{1,40}\] |#\d+ [\d.]+ |[\w-]+ +\| |\S*\d\d:\d\d:\d\d\S* |E {3}|│ "
    r"|(?:npm|mise) (?:ERR!|ERROR|error) |\S*\bld: |\S+: (?=undefined reference)"
    r"|Failed to execute goal \S+ \(\S+\) on project \S+: |\S+\.rb:\d+:in [`']\S+': "
    r"|(?:\(eval\)|zsh|(?:/\w+)*/?(?:ba)?sh):(?: line)? ?\d*:? )+"
)
_LOCATION = lazy_regex(r"^\s*(?:\S+\.\w{1,5}(?:(?::\d+){1,2}:?|\(\d+,\d+\):)|\d+:\d+ +(?=error))\s+")
_RULE = lazy_regex(
    r"\b[A-Z]{1,4}\d{3,5}\b|(?<=\s)\([a-z][a-z\d_-]{2,}\)$|(?<=\s)\[[a-z][\w/-]{2,}\]$|(?<=  )[@a-z][\w/]*-[\w/-]+$"
)
# Lines that come with any failure of their tool.
_COMMONPLACE = lazy_regex(
    r"""(?ix)
    ^\W*(?:(?-i:FAIL(?:ED|URE)?\b(?!.*\ -\ |:\ \w+\ \w+\ \w))|traceback|usage:|hint:|note:|help:|warn
        |exit\ (?:status|code)|(?:error:\ +)?not\ equal
        |make(?:\[\d+\])?:\ \*\*\*.*error\ \d|\d+\ (?:\w+\ )?(?:issue|error|failed|failing|problem)|found\ \d+\ error
        |(?:tests?|test\ suites|test\ result):|error\ trace:|aborting|code\ \w+$|[\w-]+:\ \d+$)
    |(?:task|build|tests?|script)\ failed\b(?!\ to|:\ \w+\ \w)|for\ more\ (?:information|details)|a\ complete\ log
    |could\ not\ compile|aborting\ due\ to|too\ many\ errors|failed\ to\ push\ some\ refs|exited\ with
    |build\ failure|re-?run\ (?:\w+\ )?(?:with|using)\ |\d\ examples?,|ld\ returned|linker\ command\ failed
    |^error\ running\ [\w\ ]+$|\.rb\ failed|^(?:\w+\\)+\w+$
    |\d\ compile\ error|command\ failed\ with\ exit|no\ tests\ ran
    |non-zero\ exit|during\ handling\ of|direct\ cause\ of|(?-i:\b(?:INFO|DEBUG|WARN)\b)|^\$\ |^\#\ """
)
_ABOUT_A_NAME = lazy_regex(
    r"(?i)not found|no such|no module|(?:cannot|can't|could not|couldn't) (?:find|resolve|import|open|stat)"
    r"|unknown|unrecognized|unresolved|did not match|does not exist|not defined|no task|missing script|ambiguous arg"
    r"|no matching distribution|no rule to make|no package|undefined (?:reference|symbol)"
    r"|while installing|build command for|(?:building|build) wheel for|^\w*Error: \S+$"
)
# What code that is half written gives: the compiler's complaints, and a test's.
_ROUTINE = lazy_regex(
    r"(?i)undefined(?! reference| symbol)|undeclared|redeclared|(?:and|but) (?:not|never) used|cannot use"
    r"|arguments? (?:in call|but)|has no (?:attribute|field|member)|not assignable|mismatch|typecheck"
    r"|cannot find (?:name|symbol|value)"
    r"|does not implement|\bwant\b|(?<!un)expected\b|\bassert\b|assertion|(?<!: error strings )should\b"
)
_TOKEN = lazy_regex(r"""(?<!\w)(?:'[^' ]*'|"[^" ]*"|`[^`' ]*[`'])|[^\s,;()\[\]{}"]+""")
_WORD = lazy_regex(r"[^\W\d_][^\W\dA-Z_]*(?:['-][a-z]+)*|[A-Z]\w+(?:Error|Exception)|E[A-Z]{4,}")
_VARYING = lazy_regex(r"\b[0-9a-f-]{7,}\b|\d+")
_FILLERS = frozenset(("error", "fatal", "the", "a", "an", "is", "to", "of", "in", "at", "for", "line"))


class Message:
    def __init__(self, line: str) -> None:
        self.line = _PREFIX.sub("", line).strip()
        said = _LOCATION.sub("", self.line)
        self.is_in_source = said != self.line
        self.rules = set(_RULE.findall(said)) - {"(typecheck)"}
        is_general = not self.rules or any(rule.startswith(("TS", "CS")) for rule in self.rules)
        self.is_routine = (
            is_general and bool(_ROUTINE.search(said.replace("'undefined'", ""))) and "syntax error" not in said
        )
        self.is_about_a_name = self.is_routine or bool(_ABOUT_A_NAME.search(said))
        self.words: set[str] = set()
        self.names: set[str] = set()
        for token in filter(None, (each.strip(":.!?") for each in _TOKEN.findall(_RULE.sub("", said)))):
            if _WORD.fullmatch(token):
                self.words.add(token.lower())
            else:
                name = token.strip("'\"`").rstrip("/").rpartition("/")[2]
                self.names.add(name if self.is_routine else _VARYING.sub("", name))
        self.words -= _FILLERS
        self.names -= {""}

    def likeness(self, other: "Message") -> float:
        """0 unless the two report the same error, and up to 2 when their names agree too."""
        wording, names = _overlap(self.words, other.words), _overlap(self.names, other.names)
        has_rules = bool(self.rules and other.rules)  # A long line is cut, and may lose its own.
        if has_rules and self.rules != other.rules:
            return 0
        if self.is_about_a_name or other.is_about_a_name:
            is_same = wording == names == 1
        elif has_rules:
            is_same = wording >= _SAME_WORDING_OF_A_RULE
        else:
            is_telling = len(self.words & other.words) >= _WORDS_THAT_TELL_APART - (not self.is_in_source)
            is_same = wording >= _SAME_WORDING and (is_telling or names == 1)
        return wording + names if is_same else 0


def messages_in(output: str) -> list[Message]:
    """The distinct ones, in order. Where no line sounds like an error, the first that are not commonplace."""
    lines = [
        line
        for whole in dict.fromkeys(lines_of(output))
        if (line := _PREFIX.sub("", whole[:_LONGEST_LINE])).strip() and not _COMMONPLACE.search(line.strip())
    ]
    messages: list[Message] = []
    # Beside a failed test, any other line is only what it logged. Go writes `[setup failed]` when none ran.
    has_run_tests = "FAIL" in output and " failed]" not in output
    reports = [line for line in lines if _is_a_report(line)] or ([] if has_run_tests else _plain(lines))
    for message in map(Message, reports):
        if len("".join(message.words | message.names | message.rules)) >= _FEWEST_LETTERS and all(
            message.likeness(each) < 2 for each in messages
        ):
            messages.append(message)
        if len(messages) == _MOST_MESSAGES:
            break
    return messages


def likeness(these: list[Message], those: list[Message]) -> float:
    """Of the best pair. A side's first message is its cause, and the later ones may only follow from it."""
    scores = (
        one.likeness(other) / (1 + min(n, m) / 4)
        for n, one in enumerate(these)
        for m, other in enumerate(those)
        if one.rules or min(n, m) <= 1
    )
    return max(scores, default=0)


def _is_a_report(line: str) -> bool:
    """An indented line without a location is most often quoted source, or a part of a stack trace."""
    if _LOCATION.match(line):
        said = _LOCATION.sub("", line)
        return reports_failure(line) or sounds_wrong(said) or bool(_ROUTINE.search(said) or _RULE.search(said))
    return reports_failure(line.lstrip()) or (not line[0].isspace() and line[-1] not in "{;" and sounds_wrong(line))


def _plain(lines: list[str]) -> list[str]:
    return [line for line in lines if not line[0].isspace()][:2]


def _overlap(these: set[str], those: set[str]) -> float:
    return 2 * len(these & those) / (len(these) + len(those)) if these or those else 1
