"""What a rule file says: one statement for each of its rules, worded so that it stands alone."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

import attrs

from carpeos.domain.candidate import Kind
from carpeos.domain.evidence import admit
from carpeos.domain.policies.text import cues
from carpeos.domain.policies.text.kinds import kind_of
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.rule_file import RuleLine, Standing
from carpeos_adapters.exports.managed_block import OUR_LINES, shared_lines
from carpeos_adapters.rule_files.names import Layout
from carpeos_adapters.rule_files.outline import Passage, blanked, passages_of, properties_of

_LONGEST_CONTEXT = 140
_SAYS_NOTHING = Pattern(
    r"\W*(?:(?:the|general|project|repository|repo|important|key|core|critical|main|other|additional|coding|code"
    r"|development|agents?|ai|claude|gemini|cursor|copilot|rules?|guidelines?|guide|instructions?|conventions?|notes?"
    r"|standards?|principles?|overview|context|misc|memory|for|and|md|mdc|local)\b\W*)*"
)
_BOILERPLATE = Pattern(r"this (?:file|document) (?:provides|contains|gives) (?:guidance|instructions|guidelines)")
_NUMBERING = re.compile(r"^(?:adr[ _-]?\d+\W*|\d+(?:\.\d+)*[.):]? +)", re.IGNORECASE)
_INCLUDE = re.compile(r"(?<![\w`\\])@([~\w./-]+\.(?:mdc?|markdown|txt))\b")
_GLOB = re.compile(r"(?:\{[^{}]*\}|[^\s,\"'\[\]])+")
_EVERY_FILE = frozenset({"*", "**", "**/*", "*.*", "**/*.*", "**/**"})

_BANNING = Pattern(
    r"«(?:never|don'?ts?|don’ts?|not to|(?:do|must|should|may) not|not allowed|avoid|forbidden|prohibited|banned"
    r"|disallowed|anti-?patterns?|bad|wrong|incorrect)»|[❌🚫⛔✗]|禁止|금지|不要"
)
_LIST_OF_BANS = Pattern(
    rf"(?:{_BANNING.source}|«(?:things|what|to|do|ever|you|we|should|must|use|these|this|the|following|any|of|strictly"
    r"|absolutely|project|patterns?|practices?|actions?|commands?|tools?|libraries|list|事項)»|\W)+"
)
_REMEDY = re.compile(r"\s[(—–-]|[:;,]\s")
_BANNING_MARK = Pattern(r"[❌🚫⛔✗]\W*|(?:bad|wrong|incorrect|forbidden)\W*:\W*")
_ASKS_NOTHING = Pattern(
    r"«(?:examples?|alternatives?|considered|history|changelog|legacy|deprecated|previous(?:ly)?|troubleshooting"
    r"|pitfalls|mistakes|known issues|roadmap|future|todo|optional(?:ly)?|either|options|fallback|supported"
    r"|do'?’?s (?:and|&))»"
)

_DECISION = Pattern(r"\W*(?:\d+\W+)?(?:the )?(?:decisions?(?: outcome| made)?|outcome|决[策定]|決定(?:事項)?|결정)\W*")
_STATUS = Pattern(r"\W*(?:\d+\W+)?(?:status|state|ステータス|状态|상태)\W*")
_AFTERMATH = Pattern(r"«(?:consequences|confirmation|rationale|alternatives?|pros|cons|rejected|why)»")
_SUPERSEDED = Pattern(r"«(?:super[sc]e+ded|deprecated|obsolete|replaced by|retired)»|廃止|置換|已?废弃|取代|대체|폐기")
_IN_PART = Pattern(r"«(?:partially|partly|not) \w+|«\w+ in part»|«superse\w+ by\W*(?:n/a|none|$|(?=status|superse))")
_STATES_A_STATUS = Pattern(
    r"(?:^|: )\W*status[:;] ", r"^\W*(?:note\W+)?(?:this \w+ (?:is|was|has been) )?(?:super[sc]e+ded|deprecated)»"
)
_SUPERSEDES = re.compile(r"(?im)^(?:[^\w\n]*|.*accepted\W+)super[sc]edes\b(.*)")
_RECORD_NUMBER = re.compile(r"(?i)(?:^\W*|\badr[ _-]?|\[)(\d{1,5})\b(?!-\d)")
_UNDECIDED = Pattern(r"«(?:proposed|proposal|draft|rejected|withdrawn|on hold|pending|in review)»|提案|提议|却下|제안")


def includes_in(text: str) -> list[str]:
    return list(dict.fromkeys(_INCLUDE.findall(re.sub(r"(?s)```.*?```", "", text))))


def superseded_by(text: str) -> tuple[int, ...]:
    """The numbers of the records that this one replaces whole."""
    lists = (each for each in _SUPERSEDES.findall(text) if not re.search(r"(?i)\bpart|\bsection|§", each))
    return tuple(int(number) for each in lists for number in _RECORD_NUMBER.findall(each))


def folder_of_globs(text: str) -> str | None:
    """The one folder that holds all the files which the front matter names."""
    folders = [re.split(r"[*?{]", glob.removeprefix("./").lstrip("/"))[0].rpartition("/")[0] for glob in _globs(text)]
    return posixpath.commonpath(folders) or None if folders else None


def lines_in(text: str, layout: Layout) -> list[RuleLine]:
    """`text` has Unix line ends."""
    rows = text.split("\n")
    passages = [each for each in passages_of(blanked(OUR_LINES, text)) if _says_something(each)]
    if layout == "decision":
        lines = list(_decisions(passages, properties_of(text).get("status", ""), rows))
    else:
        limit = f" (for {', '.join(globs)})" if (globs := _globs(text)) else ""
        has_title = len({each.headings[0] for each in passages if each.headings}) == 1
        lines = [_line(each, _context(each, has_title), rows, limit) for each in passages]
    if layout == "notes":
        lines = [attrs.evolve(each, standing="unverified") for each in lines]
    return sorted([*lines, *_shared(text, rows)], key=lambda line: line.number)


def _says_something(passage: Passage) -> bool:
    return any(map(str.isalpha, _INCLUDE.sub("", passage.text))) and not _BOILERPLATE.opens(passage.text)


def _context(passage: Passage, has_title: bool) -> list[str]:
    """A file's title counts only where no other heading does, or where it bans."""
    headings = passage.headings
    if has_title and len(headings) > 1 and not _BANNING.within(headings[0]):
        headings = headings[1:]
    labels = (_NUMBERING.sub("", each) for each in (*headings, *passage.leads))
    return list(dict.fromkeys(_shortened(each.rstrip(":： ")) for each in labels if not _SAYS_NOTHING.covers(each)))


def _shortened(label: str) -> str:
    """A lead-in of several sentences leads in with its last."""
    last = re.split(r"(?<=[.!?]) (?=[A-Z])", label)[-1] if len(label) > _LONGEST_CONTEXT else label
    return last.rstrip(".")


def _line(passage: Passage, context: Sequence[str], rows: Sequence[str], limit: str = "") -> RuleLine:
    statement = f"{' > '.join(context)}: {passage.text}" if context else passage.text
    demand = _demand(passage, context)
    kind: Kind = "procedure" if passage.is_command else kind_of(demand or passage.text)
    return RuleLine(
        number=passage.line,
        statement=admit(f"{statement}{limit}"),
        quote=admit("\n".join(rows[passage.line - 1 : passage.last_line])),
        kind=kind,
        demand=admit(demand),
    )


def _demand(passage: Passage, context: Sequence[str]) -> str:
    text = passage.text
    if any(map(_ASKS_NOTHING.within, context)):
        return ""
    if passage.is_command:
        command, _, remark = text[1:].partition("`")
        if _BANNING.within(remark) or _ASKS_NOTHING.within(remark) or remark.lower().startswith(" (or"):
            return ""
        text = f"Use {command.split()[0]}"
    marked, bans = _BANNING_MARK.regex.match(text), [*filter(_BANNING.within, context)]
    text = text[marked.end() :] if marked else text
    if cues.NEGATION.within(text) or not (marked or bans):
        return text
    # Under "Avoid slow queries", an item may be a thing to avoid or a way to avoid it.
    is_banned = (marked or any(map(_LIST_OF_BANS.covers, bans))) and "instead" not in text.split(",")[0].split("(")[0]
    return f"Never {_REMEDY.split(text)[0]}" if is_banned else ""


def _globs(text: str) -> list[str]:
    properties = properties_of(text)
    listed = next(filter(None, map(properties.get, ("globs", "paths", "applyto"))), "")
    globs = [each for each in _GLOB.findall(listed.partition(" #")[0]) if each not in ("-", "null")]
    is_always = properties.get("alwaysapply", "").lower().startswith("true") or not _EVERY_FILE.isdisjoint(globs)
    return [] if is_always else globs


def _decisions(passages: Sequence[Passage], status: str, rows: Sequence[str]) -> Iterator[RuleLine]:
    """A file holds one record, or one under each of its headings. Their context and alternatives are no rules."""
    decided = [title for each in passages if (title := _record_of(each, _DECISION)) is not None]
    titles = sorted(set(decided), key=len, reverse=True)
    if not titles and passages:
        yield from _decision_in_title(passages, status, rows)

    def title_of(passage: Passage) -> tuple[str, ...] | None:
        return next((title for title in titles if passage.headings[: len(title)] == title), None)

    for title, grouped in groupby(passages, title_of):
        record = list(grouped)
        if title is None or (standing := _standing(status, record, title)) is None:
            continue
        for passage in record:
            labels = [*passage.headings[len(title) :], *passage.leads]
            if _record_of(passage, _DECISION) == title and not any(map(_AFTERMATH.within, labels)):
                context = [_NUMBERING.sub("", each) for each in (*title[-1:], *labels) if not _DECISION.covers(each)]
                label, _, rest = passage.text.partition(":")
                text = rest.strip() if rest and _DECISION.covers(label) else passage.text
                line = _line(attrs.evolve(passage, text=text), [each.rstrip(":： ") for each in context], rows)
                yield attrs.evolve(line, kind="decision", standing=standing)


def _record_of(passage: Passage, part: Pattern) -> tuple[str, ...] | None:
    """The headings above that part of a record, if the passage lies in it. A heading or a label names the part."""
    for depth, heading in reversed(list(enumerate(passage.headings))):
        if part.covers(heading) and (depth or len(passage.headings) == 1):
            return passage.headings[:depth]
    labels = (*passage.leads, *re.findall(r"(?:^|[.;|] |\d )([^:：.;|]{1,80})[:：;]", passage.text)[:4])
    return passage.headings if any(map(part.covers, labels)) else None


def _decision_in_title(record: Sequence[Passage], status: str, rows: Sequence[str]) -> Iterator[RuleLine]:
    title = record[0].headings[:1]
    text, standing = _NUMBERING.sub("", "".join(title)), _standing(status, record, title)
    if standing and len(text.split()) > 2:
        number = next(number for number, row in enumerate(rows, 1) if row.startswith("#") or number == record[0].line)
        yield attrs.evolve(_line(Passage(number, number, text, ()), (), rows), kind="decision", standing=standing)


def _standing(in_front_matter: str, record: Sequence[Passage], title: tuple[str, ...]) -> Standing | None:
    """None for a decision that was never taken. A record without a status counts as accepted."""
    below = {heading for each in record for heading in each.headings[len(title) :][:1]}
    preamble = (each.text for each in record if each.headings == title and _record_of(each, _DECISION) is None)
    status = " ".join(
        [
            in_front_matter,
            *(each.text for each in record if _record_of(each, _STATUS) == title),
            *filter(_STATES_A_STATUS.within, (*below, *preamble)),
        ]
    )
    if _SUPERSEDED.within(_IN_PART.removed_from(status)):
        return "outdated"
    is_accepted = re.search(r"(?i)(?<!not )\b(?:accepted|approved)\b", status) and "rejected" not in status.lower()
    return None if _UNDECIDED.within(status) and not is_accepted else "active"


def _shared(text: str, rows: Sequence[str]) -> Iterator[RuleLine]:
    for each in shared_lines(text):
        statement = " ".join(passage.text for passage in passages_of(each.markdown))
        yield RuleLine(
            number=each.number,
            statement=admit(statement),
            quote=admit(rows[each.number - 1]),
            kind=kind_of(statement),
            demand=admit(statement),
            author=" ".join(passage.text for passage in passages_of(each.author)),
            shared_as=each.id,
        )
