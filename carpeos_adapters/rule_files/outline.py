"""A Markdown file as passages, each with the headings, lead-in and list items that it stands under."""

import re
from collections.abc import Iterator, Sequence

import attrs
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from carpeos.domain.policies.text.references import dangles

# People indent prose freely, and wrap rules in tags of their own, so neither is taken for code or HTML.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("code")
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_PROPERTY = re.compile(r"^([\w-]+)[ \t]*:(.*(?:\n[ \t-].*)*)", re.MULTILINE)
_UNSEEN = re.compile(r"<!--(?:(?!<!--).)*?-->|^[ \t]*</?[A-Za-z][\w-]*(?: [^<>\n]*)?>[ \t]*$", re.DOTALL | re.MULTILINE)
_OTHER_BULLET = re.compile(r"^([ \t]*)[•◦▪‣・●–][ \t]*", re.MULTILINE)
_UNSPACED_MARK = re.compile(r"^(#{2,6}|-(?![-\d]))(?=[^\W\d])", re.MULTILINE)
_CHECKBOX = re.compile(r"^\[[ xX]\] +")
_SENTENCE_ENDS, _COLONS = tuple(".!?。！？"), (":", "：")
_GOES_ON = re.compile(r"(?:[,、，(-]|\b(?:a|an|the|and|or|of|to|in|on|for|with|by|not|never|use|is|are))$", re.I)
_WRAPPED_WIDTH = 60
_LONGEST_LABEL = 60
_SHELLS = ("bash", "sh", "shell", "zsh", "console", "fish", "powershell", "pwsh", "cmd", "bat", "")
_COMMAND = re.compile(r"(?:[A-Z_]+=\S* +)*(?:[a-z][\w.+-]*(?: +[^\s=:({].*)?|\.?[\w.]*[/\\][\w./\\-]*\w +-.*|\./\S+.*)")
_NO_COMMAND = re.compile(
    r"[│├└→{};,]$|^[│├└]|^(?:if|then|else|fi|for|do|done|import|from|const|let|def|class|return)\b"
)
_LONGEST_SNIPPET = 200


@attrs.frozen
class Passage:
    line: int
    last_line: int
    text: str
    headings: tuple[str, ...]
    """The outermost first."""
    leads: tuple[str, ...] = ()
    """The paragraph that introduces its list, and the items that it is nested in."""
    is_command: bool = False


def properties_of(text: str) -> dict[str, str]:
    """Cursor's front matter is no valid YAML (`globs: **/*.ts`), so the values stay as they are written."""
    found = _FRONT_MATTER.match(text)
    return {name.lower(): value.strip() for name, value in _PROPERTY.findall((found and found[1]) or "")}


def blanked(pattern: re.Pattern[str], text: str) -> str:
    """Without the matches, and with every line where it was."""
    return pattern.sub(lambda found: "\n" * found[0].count("\n"), text)


def passages_of(text: str) -> Iterator[Passage]:
    body = blanked(_UNSEEN, blanked(_FRONT_MATTER, text) if properties_of(text) else text)
    body = _UNSPACED_MARK.sub(r"\1 ", _OTHER_BULLET.sub(r"\1- ", re.sub("[\u00a0\u202f\u3000]", " ", body)))
    headings: dict[int, str] = {}
    section: list[SyntaxTreeNode] = []
    for node in SyntaxTreeNode(_PARSER.parse(body)).children:
        if node.type == "heading":
            yield from _in_blocks(section, tuple(headings.values()), ())
            level, section = int(node.tag[1]), []
            if _stands_alone(node):
                above = tuple(title for each, title in headings.items() if each < level)
                yield Passage(_first_line(node), _first_line(node), _text_of(node), above)
            headings = {each: title for each, title in headings.items() if each < level} | {level: _text_of(node)}
        else:
            section.append(node)
    yield from _in_blocks(section, tuple(headings.values()), ())


def _stands_alone(heading: SyntaxTreeNode) -> bool:
    """A heading that is a sentence, with nothing under it, is a rule."""
    following = heading.next_sibling
    is_empty = following is None or (following.type == "heading" and following.tag <= heading.tag)
    return is_empty and (len(_text_of(heading).split()) > 2 or ": " in _text_of(heading))


def _in_blocks(
    blocks: Sequence[SyntaxTreeNode], headings: tuple[str, ...], leads: tuple[str, ...], *, is_item: bool = False
) -> Iterator[Passage]:
    lead: Passage | None = None
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if block.type != "paragraph":
            yield from _in_block(block, headings, leads, lead)
            lead = lead if block.type == "fence" and is_item else None
            continue
        passages = list(_in_paragraph(block, headings, (*leads, lead.text) if lead else leads, is_item))
        lead = None
        if passages and following is not None:
            last = passages[-1]
            is_label = len(last.text) <= _LONGEST_LABEL and not last.text.endswith(_SENTENCE_ENDS)
            is_before_prose = following.type == "paragraph"
            if last.text.endswith(_COLONS) or (not is_before_prose and (is_label or is_item)):
                lead = last
                # A lead-in that is a sentence, or holds one, says something by itself too.
                is_whole = len(last.text.split()) > 4 and (is_item or ". " in last.text)
                passages = passages if is_whole else passages[:-1]
        yield from passages


def _in_block(
    block: SyntaxTreeNode, headings: tuple[str, ...], leads: tuple[str, ...], lead: Passage | None
) -> Iterator[Passage]:
    under = (*leads, lead.text) if lead else leads
    if block.type in ("bullet_list", "ordered_list"):
        for item in block.children:
            yield from _in_blocks(item.children, headings, under, is_item=True)
    elif block.type == "blockquote":
        yield from _in_blocks(block.children, headings, under)
    elif block.type == "table":
        titles, *rows = (row for part in block.children for row in part.children)
        for row in rows:
            cells = zip(map(_text_of, titles.children), map(_text_of, row.children), strict=True)
            text = "; ".join(f"{title}: {cell}" if title else cell for title, cell in cells if cell)
            yield Passage(_first_line(row), _first_line(row), text, headings, under)
    elif block.type == "fence" and (commands := list(_commands_in(block))):
        yield from (Passage(first, last, text, headings, under, is_command=True) for first, last, text in commands)
    elif lead:
        code = " ".join(block.content.split()) if block.type == "fence" else ""
        if 0 < len(code) <= _LONGEST_SNIPPET:
            yield attrs.evolve(lead, text=f"{lead.text} `{code}`")
        elif len(lead.text.split()) > 4:
            yield lead


def _in_paragraph(
    paragraph: SyntaxTreeNode, headings: tuple[str, ...], leads: tuple[str, ...], is_item: bool
) -> Iterator[Passage]:
    """Many files have a rule on each line and no list, so a line that is not wrapped prose stands by itself."""
    runs: list[Passage] = []
    for number, line in enumerate(_text_of(paragraph).split("\n"), _first_line(paragraph)):
        if runs and (is_item or _continues(runs[-1].text, line, runs[-1].line < runs[-1].last_line)):
            runs[-1] = attrs.evolve(runs[-1], last_line=number, text=f"{runs[-1].text} {line}".strip())
        elif line.strip():
            runs.append(Passage(number, number, _CHECKBOX.sub("", line.strip()), headings, leads))
    label: tuple[str, ...] = ()
    for run in runs:
        if run.text.endswith(_COLONS) and run is not runs[-1]:
            label = (run.text,)
        else:
            yield attrs.evolve(run, leads=leads if run.text.endswith(_COLONS) else (*leads, *label))


def _continues(before: str, line: str, is_wrapped: bool) -> bool:
    if before.endswith(_COLONS):
        return False
    if line[:1].islower() or _GOES_ON.search(before[-_WRAPPED_WIDTH:]) or dangles(line):
        return True
    return not before.endswith(_SENTENCE_ENDS) and (is_wrapped or len(before) > _WRAPPED_WIDTH) and ":" not in line[:20]


def _commands_in(fence: SyntaxTreeNode) -> Iterator[tuple[int, int, str]]:
    """Each with the comment beside or above it, and the first and last of its lines."""
    language = (fence.info.lower().split() or [""])[0]
    found, comment, command, first = [], "", "", 0
    for number, line in enumerate(map(str.strip, fence.content.split("\n")), _first_line(fence) + 1):
        if not line or line.startswith("#"):
            comment = line.strip("# ")
            continue
        first, command = first if command else number, f"{command}{line.removeprefix('$ ')}"
        if command.endswith("\\"):
            command = command.removesuffix("\\")
            continue
        (typed, _, beside), command = command.partition(" # "), ""
        typed, remark = " ".join(typed.split()), beside.strip() or comment
        if _COMMAND.fullmatch(typed) and not _NO_COMMAND.search(typed):
            found.append((first, number, f"`{typed}` ({remark})" if remark else f"`{typed}`"))
        elif not language:
            return
    yield from found if language in _SHELLS else ()


def _text_of(node: SyntaxTreeNode) -> str:
    """Code keeps its backticks, and a link to a file its target. What is struck out is left out."""
    if node.type == "text":
        return re.sub(r"[^\S\n]+", " ", node.content)
    if node.type == "code_inline":
        return f"`{node.content}`"
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    text = "".join(map(_text_of, node.children))
    if node.type in ("s", "image"):
        return "\n" * text.count("\n")
    target = str(node.attrs.get("href", "")).removeprefix("mdc:").removeprefix("./")
    is_told = target.startswith("#") or target in text or not text
    return text if is_told else f"{text} ({target})"


def _first_line(node: SyntaxTreeNode) -> int:
    return node.map[0] + 1 if node.map else 1
