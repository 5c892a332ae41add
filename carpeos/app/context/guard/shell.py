"""Reads a shell script as far as the guard needs: which commands it runs, with which words and redirections.

`shlex` knows neither here-documents nor `$(…)`, and agents write most commit messages with both. Nothing is refused
here: a script that a shell would reject is read as far as it goes.
"""

import re

_TOKEN = re.compile(
    r"(?P<blank>[ \t\r]+|\\\n|#.*)|(?P<redirection>&>>?|\d*(?:<<<|<<-?|>[>|&]|<&|[<>](?!\()))|&&|\|[|&]?|[;&\n()]"
)
_PLAIN = re.compile(r"""[^ \t\r\n;&|()<>'"`\\$]+""")
_QUOTED = re.compile(r'[^"`\\$]+')
_DEEPEST = 20
UNKNOWN = "$?"
"""Stands in a word for the output of a command."""


class Command:
    def __init__(self, piped_from: "Command | None" = None) -> None:
        self.words: list[str] = []
        self.redirections: list[tuple[str, str]] = []
        self.input = ""
        """A here-document or here-string."""
        self.piped_from = piped_from


Script = list["Command | Script"]
"""A nested list is a subshell, whose `cd` ends with it."""


def parse(text: str) -> Script:
    return _Reader(text).script()


def words_of(text: str) -> list[str]:
    """Those of the first command."""
    return next((each.words for each in parse(text) if isinstance(each, Command)), [])


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0
        self._documents: list[tuple[Command, str]] = []
        self._depth = 0

    def script(self) -> Script:
        """Up to the end, or to the bracket that closes a subshell."""
        script: Script = []
        command, redirection = Command(), ""
        self._depth += 1
        while self._at < len(self._text) and self._depth < _DEEPEST:
            if not (token := _TOKEN.match(self._text, self._at)):
                self._take(command, redirection, self._word(script))
                redirection = ""
                continue
            self._at = token.end()
            if token["redirection"]:
                redirection = token[0].lstrip("0123456789&")
            elif token[0] == ")" and self._depth > 1:
                break
            elif not token["blank"] and (command.words or command.redirections or token[0] == "("):
                script.append(command)
                command = Command(command if token[0] in ("|", "|&") else None)
            if token[0] == "(":
                script.append(self.script())
            elif token[0] == "\n":
                self._read_documents()
        self._depth -= 1
        return [each for each in (*script, command) if isinstance(each, list) or each.words or each.redirections]

    def _take(self, command: Command, redirection: str, word: str) -> None:
        if redirection in ("<<", "<<-"):
            self._documents.append((command, word))
        elif redirection == "<<<":
            command.input = word
        elif redirection in ("<", ">", ">>", ">|"):
            command.redirections.append((redirection, word))
        elif not redirection:
            command.words.append(word)

    def _read_documents(self) -> None:
        for command, last_line in self._documents:
            lines = []
            while self._at < len(self._text) and (line := self._until("\n")).strip() != last_line:
                lines.append(line)
            command.input = "\n".join(lines)
        self._documents = []

    def _word(self, script: Script) -> str:
        """Without its quotes. The commands that it substitutes are added to the script."""
        pieces, is_quoted = [], False
        while self._at < len(self._text):
            if plain := (_QUOTED if is_quoted else _PLAIN).match(self._text, self._at):
                pieces.append(plain[0])
                self._at = plain.end()
            elif self._skips("$(") or self._skips("<(") or self._skips(">("):
                script.append(self.script())
                pieces.append(UNKNOWN)
            elif self._skips("`"):
                script.append(parse(self._until("`")))
                pieces.append(UNKNOWN)
            elif self._skips('"'):
                is_quoted = not is_quoted
            elif not is_quoted and (self._skips("'") or self._skips("$'")):
                pieces.append(self._until("'"))
            elif self._skips("$"):
                pieces.append("$")
            elif self._skips("\\"):
                pieces.append(self._text[self._at : self._at + 1].strip("\n"))
                self._at += 1
            else:
                break
        return "".join(pieces)

    def _skips(self, mark: str) -> bool:
        is_there = self._text.startswith(mark, self._at)
        self._at += len(mark) * is_there
        return is_there

    def _until(self, mark: str) -> str:
        start, end = self._at, self._text.find(mark, self._at)
        self._at = (len(self._text) if end < 0 else end) + 1
        return self._text[start : self._at - 1]
