"""Regular expressions that cost nothing until they are used, since every read imports the rules."""

import re
from functools import cached_property

CJK = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Unlike \b, these also hold where a Latin word touches Japanese, Korean or Chinese, and not inside "read-only".
_LETTER = r"[0-9A-Za-z_\u00c0-\u024f\u0400-\u04ff]"
WORD_START = rf"(?<!{_LETTER})(?<!{_LETTER}[-/'])"
WORD_END = rf"(?!{_LETTER}|[-'/]{_LETTER})"


class Pattern:
    """Any of several alternatives, ignoring case. In each, `«` and `»` stand for the start and end of a word."""

    def __init__(self, *alternatives: str) -> None:
        self.source = "|".join(f"(?:{alternative})" for alternative in alternatives)

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.source.replace("«", WORD_START).replace("»", WORD_END), re.IGNORECASE)

    def within(self, text: str) -> bool:
        return self.regex.search(text) is not None

    def opens(self, text: str) -> bool:
        return self.regex.match(text) is not None

    def covers(self, text: str) -> bool:
        return self.regex.fullmatch(text) is not None
