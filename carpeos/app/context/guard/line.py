"""One program with its arguments, and the patterns that match it."""

from fnmatch import fnmatchcase

from carpeos.app.context.guard import programs

NO_MORE = "$"
"""Ends a pattern that matches only when the command has no further operand."""


class Line:
    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.program = program_of(words[0])
        self.options: set[str] = set()
        self.operands: list[str] = []
        self.values: list[str] = []
        """Those of the options."""
        self._starts: list[int] = []
        self._sort()

    @property
    def name(self) -> str:
        """With the subcommand, as the tables have it."""
        return " ".join([self.program, *self.operands[:1]])

    def known(self, table: dict[str, list[str]]) -> list[str]:
        return table.get(self.program, []) + (table.get(self.name, []) if self.operands else [])

    def from_operand(self, number: int) -> list[str]:
        return self.words[self._starts[number] :] if number < len(self._starts) else []

    def has(self, option: str) -> bool:
        """In any spelling. `-rf` is also `-r -f`."""
        if any(fits(each, spelling) for spelling in self._spellings(option) for each in self.options):
            return True
        letters = self._letters(option)
        return len(letters) > 1 and all(map(self.has, letters))

    def matches(self, pattern: list[str]) -> bool:
        """The program, its subcommand next, and the other words anywhere. Each is a glob, or several joined by `|`."""
        program, *rest = pattern
        if not fits(self.program, program_of(program)):
            return False
        if programs.ONLY_LOOKS.isdisjoint(rest) and any(map(self.has, programs.ONLY_LOOKS)):
            return False
        named = 0
        for number, word in enumerate(rest):
            if word == NO_MORE:
                return len(self.operands) <= named
            if word.startswith("-") and word != "--":
                option, _, value = word.partition("=")
                if not any(map(self.has, option.split("|"))) or (value and not self._holds(value, self.values)):
                    return False
            elif word != "*":
                named += 1
                if not self._holds(word, self._leading() if number == 0 else self.operands + self.values):
                    return False
        return True

    def _holds(self, wanted: str, words: list[str]) -> bool:
        if wanted == "--":
            return wanted in self.words
        spellings = [spelling for each in wanted.split("|") for spelling in self._spellings(each)]
        return any(fits(_bare(word), _bare(spelling)) for word in words for spelling in spellings)

    def _leading(self) -> list[str]:
        """The operands that may be the subcommand: an option that the tables lack may have taken a word before it."""
        if "all" in programs.TASKS.get(self.program, ()):
            return self.operands + [each.rpartition(":")[2] for each in self.operands if each.startswith(":")]
        for number, start in enumerate(self._starts):
            before = self.words[start - 1]
            if self.program == "git" or not before.startswith("-") or "=" in before:
                return self.operands[: number + 1]
        return self.operands

    def _spellings(self, word: str) -> list[str]:
        groups = (group.split("=") for group in self.known(programs.SPELLINGS))
        return next((group for group in groups if word in group), [word])

    def _letters(self, option: str) -> list[str]:
        is_cluster = option[1:].isalpha() and self.program not in programs.LONG_WITH_ONE_DASH
        return [f"-{letter}" for letter in option[1:]] if is_cluster else []

    def _sort(self) -> None:
        remaining = enumerate(self.words[1:], 1)
        takes_options = True
        for number, word in remaining:
            if word == "--" or (word.startswith("+") and self.program == "cargo"):
                # A package manager hands what follows to the script, whose options they then are.
                takes_options = self.program not in ("git", "rm", "grep", "rg")
            elif takes_options and word.startswith("-") and word != "-":
                option, has_value, value = word.partition("=")
                letters = self._letters(option.partition(".")[0])
                self.options.update([option, *letters])
                last = option if option in self.known(programs.VALUED) or not letters else letters[-1]
                if not has_value and (last in self.known(programs.VALUED) or last in programs.TEXT_OPTIONS):
                    value = next(remaining, (0, ""))[1]
                if value and last != "-m" and last not in programs.TEXT_OPTIONS:
                    self.values.append(value)
            else:
                self.operands.append(word)
                self._starts.append(number)


def program_of(word: str) -> str:
    """Without its folder and its version: `.venv/bin/python3.12` is `python3`, and `jest@29` is `jest`."""
    name = word.rstrip("/").rpartition("/")[2].removesuffix(".exe").removesuffix(".cmd")
    if name.startswith(("python3.", "pip3.")):
        return name.partition(".")[0]
    return name.partition("@")[0] or name


def fits(word: str, glob: str) -> bool:
    return any(word == each or (is_glob(each) and fnmatchcase(word, each)) for each in glob.split("|"))


def is_glob(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text


def _bare(word: str) -> str:
    return word.removeprefix("./").rstrip("/") or word
