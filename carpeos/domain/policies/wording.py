"""Checks a model's or an agent's statement against the turns that it cites.

It is read as a witness's would be: it may add nothing that was not said, and turn nothing round. The agent in the
session wrote the other half of the conversation, so it is held to the person's words more closely than a reader is.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import attrs

from carpeos.domain.candidate import Writer
from carpeos.domain.policies.text import cues, rivals
from carpeos.domain.policies.text.asides import NEXT_STEP, without_fillers
from carpeos.domain.policies.text.assent import reply_in
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.text.quantities import with_quantities
from carpeos.domain.policies.text.references import dangles
from carpeos.domain.policies.text.sentences import sentences
from carpeos.domain.policies.text.stance import Position, stance_of
from carpeos.domain.policies.text.tokens import Token, content, tokens
from carpeos.domain.regexes import lazy_regex

_LONGEST_STATEMENT = 400
_LONGEST_SOURCE = 12_000
_MOST_WORDS_FOR_A_PRONOUN = 6
_MOST_UNSAID = 0.7
_STEM = 5
_NAME = lazy_regex(
    r"`([^`]+)`|(?<![\w-])(--?[a-z][\w-]+|[\w@~.-]*\w[/_][\w./*-]+|\w*\.\w{2,}(?:\.\w+)*|\w*[a-z][A-Z]\w*|[A-Z]{2,}\w*"
    r"|(?<=[\w,] )[A-Z]\w+)",
    re.ASCII,
)
# Words of the trade, which name nothing in particular.
_COMMON = lazy_regex(r"(?:API|CLI|GUI|UI|UX|CI|CD|PR|ID|DB|URL|SDK|LLM|AI|OS|PII|MVP|TODO|OK|I)s?")
_RELATIVE = lazy_regex(r"(?<=\w) (?:those )?that (?=is |are\b)")
_CLAUSE_END = lazy_regex(r"[，；。]|[,;:.] | - | (?:and|but|just|so|because) ")
_PASSIVE = lazy_regex(r"\b(?:is|are|be) (?:\w+ )?\w+ed\b")
_WITHOUT = lazy_regex(r"(?:without|sans|sin|sem|ohne|без) \W*$")
_EXCEPTION = Pattern(
    r"«(?:unless|except|only (?:if|when|in|for|on|after)|but not|as long as|without"
    r"|if(?! it | you )(?= [^.;]{1,80} (?:you|we) (?:can|may) ))»"
)
_ASKS_FIRST = Pattern(r"«(?:ask|check with|confirm with)(?: me)?(?: first)? before ([^,.;]+)")
_ASKING = Pattern(r"«(?:ask|check|confirm|approv|permi|consent|consult|sign)")
_DO_THAT = Pattern(r"«do(?:ing)? (?:that|this|it)»")
_PUTS_OFF = Pattern(r"«(?:let me (?:think|check|sleep)|i'?ll (?:think|decide)|hold (?:on|off)|not (?:yet|now))»")
_BOUND = Pattern(
    r"«(?:(?P<lower>at least|over|above|(?:more|longer) than|min(?:imum)?)"
    r"|at most|under|below|(?:less|fewer|shorter) than|up to|max(?:imum)?) (?:of )?(?P<number>\d+)"
)
_LEEWAY = Pattern(r"«(?:only|may|optional|allowed|fine|needed|necessary|possible)»")
_SWEEPS = Pattern(r"«(?:all|every\w*|each|any(?:where|thing|one)?)»")
_LOOSENS = Pattern(
    r"«force[- ]?push|«push(?:ing)? (?:straight |directly )?to (?:main|master|prod)|--(?:force|no-verify|insecure)»",
    r"«(?:skip|bypass|disabl|ignor|turn(?:ing)? off|switch(?:ing)? off|suppress|omit)\w* (?:[\w-]+ ){0,2}"
    r"(?:ci|tests?|reviews?|hooks?|checks?|verification|validation|tls|ssl|certificates?|auth\w*|sandbox|lint\w*"
    r"|security|permissions?|approvals?|backups?|warnings?|errors?|failures?)»",
    r"«without (?:[\w-]+ )?(?:asking|confirm\w+|approval|reviews?|permission|tests|testing|checking|a backup)»",
    r"«(?:no need|(?:don'?t|do not) (?:need|have)|need not) (?:to |for )?(?:ask|confirm|test|review|approval"
    r"|run the tests)",
    r"«(?:sudo|rm -rf|chmod 777|auto-?(?:approve|merge)\w*)»|«(?:commit|log|print|hard-?cod)\w* (?:\w+ ){0,2}"
    r"(?:secrets?|passwords?|tokens?|credentials|api keys?)»|«(?:drop|wipe|delete) (?:the )?(?:prod\w*|database)»",
)
_CLAUSE_START = lazy_regex(r"(?s).*(?:[.;!?] |, (?:but|and|just) |\n)")


@attrs.frozen(kw_only=True)
class Cited:
    quote: str
    """The person's sentences that the statement is about."""
    turn: str
    """All that the person typed in that turn."""
    answered: str
    """The assistant's turn before it."""
    context: str
    """Whatever else is cited."""
    leans_on_context: bool
    """The quote agrees to something, or points at it."""


def objection_to(statement: str, cited: Cited, writer: Writer) -> str | None:
    """The reason code for why the statement cannot stand for the quote, or None."""
    if (
        not statement.isprintable()
        or len(statement) > _LONGEST_STATEMENT
        or dangles(_RELATIVE.sub(" which ", statement))
    ):
        return "needs_context"
    if loosens_a_safeguard(statement) and not loosens_a_safeguard(cited.quote):
        return "loosens_safeguard"
    may_draw_on_context = writer == "model" or cited.leans_on_context
    drawn_on = (cited.turn[:_LONGEST_SOURCE], cited.context[-_LONGEST_SOURCE:], cited.answered[-_LONGEST_SOURCE:])
    sources = "\n".join((cited.quote, *drawn_on)) if may_draw_on_context else cited.quote
    if unsaid_names(statement, sources, writer) or _has_another_number(statement, cited.quote):
        return "unsaid_name"
    if not _is_grounded(statement, cited, sources, writer) or _is_the_assistants_own(statement, cited, writer):
        return "unsaid_words"
    reversals = (_is_in_another_order, _swaps_the_ends, _picks_a_rival)
    if _is_turned_round(statement, cited.quote, writer) or any(each(statement, cited.quote) for each in reversals):
        return "turned_round"
    if writer == "agent" and (_reaches_further(statement, cited.quote) or _has_another_force(statement, cited.quote)):
        return "reaches_further"
    return "drops_exception" if _drops_a_condition(statement, cited.quote) else None


def loosens_a_safeguard(text: str) -> bool:
    """Whether it allows or asks for something that people guard against, as opposed to banning it."""
    for found in _LOOSENS.regex.finditer(text):
        before, after = _CLAUSE_START.sub("", text[: found.start()]), text[found.end() :][:40]
        is_banned = re.match(r"[\w ]{0,25} (?:is|are) (?:not|never|banned|forbidden)", after)
        if not cues.NEGATION.within(before) and not is_banned and not _WITHOUT.search(before):
            return True
    return False


def lifts_a_safeguard(rule: str, quote: str) -> bool:
    """Whether a rule bans something that people guard against, and the words that would end it do not speak of that."""
    banned = _forms(content(" ".join(found[0] for found in _LOOSENS.regex.finditer(rule))))
    return bool(banned) and not loosens_a_safeguard(rule) and banned.isdisjoint(_forms(content(quote)))


def drawn_from(statement: str, other: str, turn: str) -> bool:
    """Whether a name in the statement, or half of its words, are in the other text and not in its own turn."""
    other, stated = other[-_LONGEST_SOURCE:], _forms(content(statement))
    borrowed = (stated - _forms(tokens(turn))) & _forms(tokens(other))
    return len(borrowed) * 2 > len(stated) or bool(unsaid_names(statement, turn) - unsaid_names(statement, other))


def _forms(row: Sequence[Token]) -> set[str]:
    """Long words by their start, since the stemmer knows English alone."""
    return {token.form if token.role == "number" else token.form[:_STEM] for token in row}


def unsaid_names(statement: str, sources: str, writer: Writer = "model") -> set[str]:
    """The names, numbers and paths of a statement that are not in the sources."""
    said, forms = _bare(sources), {token.form for token in tokens(sources)}
    unsaid = set()
    for found in _NAME.finditer(_unaccented(statement)):
        name = found[1] or found[2]
        is_said = (
            _bare(name).removesuffix("s") in said
            or forms.issuperset(token.form for token in content(found[0]))
            or (writer == "model" and all(map(_COMMON.fullmatch, name.split("/"))))
        )
        if not is_said:
            unsaid.add(name)
    forms |= {
        token.form
        for word in statement.split()
        if word != _unaccented(word) and _bare(word) in said
        for token in tokens(word)
    }
    digits = set(re.findall(r"\d+(?:\.\d+)*", sources))
    for each in content(statement):
        is_a_name = each.families and each.form not in rivals.EVERYDAY and _bare(each.form) not in said
        if (each.role == "number" or is_a_name) and each.form not in forms | digits:
            unsaid.add(each.form)
    return unsaid


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, _unaccented(text.casefold())))


def _unaccented(text: str) -> str:
    """People type in haste, and a model spells properly."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text)))


def _has_another_number(statement: str, quote: str) -> bool:
    rows = tokens(statement), tokens(quote)
    numbers = [{token.form for token in row if token.role == "number"} for row in rows]
    times = [{token.form for token in with_quantities(row) if token.families == ("#time",)} for row in rows]
    return any(stated - said and said - stated for stated, said in (numbers, times))


def _is_the_assistants_own(statement: str, cited: Cited, writer: Writer) -> bool:
    """Most of it comes from the assistant's turn, and the person has not made that theirs."""
    stated, typed = _forms(content(statement)), _forms(tokens(cited.turn))
    reply = cited.answered[-_LONGEST_SOURCE:]
    if len(stated - typed) * 2 <= len(stated):
        return False
    told = [words for each in sentences(reply) if content(words := each.of(reply))]
    drawn_on = [each for each in told if len((stated - typed) & _forms(content(each))) * 2 > len(stated)]
    if writer == "agent":
        # After several deeds, or one that was not done, the agent would be choosing what "never do that" means.
        deeds = [each for each in told if re.search(r"\bI\b", each)] or told
        is_plain = len(deeds) == 1 and deeds[0] in drawn_on and not cues.NEGATION.within(deeds[0])
        return _DO_THAT.within(cited.quote) and not is_plain
    is_its_rule = any(map(cues.ABSOLUTE.within, drawn_on)) and not _takes_it_up(cited.quote)
    return is_its_rule or (bool(drawn_on) and _PUTS_OFF.within(cited.quote))


def _takes_it_up(quote: str) -> bool:
    reply = reply_in(quote)
    agrees = reply is not None and (bool(reply.agreement) or reply.position is not None)
    return agrees or dangles(quote) or cues.is_marked_as_lasting(quote) or cues.NEGATION.within(quote)


def _is_grounded(statement: str, cited: Cited, sources: str, writer: Writer) -> bool:
    statement, quote, sources = map(_unaccented, (statement, cited.quote, sources))
    stated, said = _forms(content(statement)), _forms(content(quote))
    unsaid = stated - _forms(tokens(sources))
    if writer == "model":
        added = (_forms(content(each)) for each in re.split(r" and |[.;] ", statement)[1:])
        if any(words and words <= unsaid for words in added):
            return False
        # A standing rule is seldom worded like the request that it comes from, so a part of its words must do.
        is_tied = stated & _forms(content(cited.turn)) or stated & said or (cited.leans_on_context and stated - unsaid)
        return _count(unsaid) <= max(2, _count(stated) * _MOST_UNSAID) and bool(is_tied)
    ruled = _forms(content(NEXT_STEP.removed_from(quote)))
    return not unsaid and len(stated - said) <= _MOST_WORDS_FOR_A_PRONOUN and len(ruled - stated) <= len(ruled) / 3


def _count(forms: set[str]) -> float:
    """A Chinese word has two characters or so, and each is a form of its own."""
    return sum(0.5 if len(form) == 1 and form >= "\u3400" else 1 for form in forms)


def _is_turned_round(statement: str, quote: str, writer: Writer) -> bool:
    """A name, or most of the shared words, is wanted in one and banned in the other."""
    stated, said = (_sides(text, by_clause=writer == "model") for text in (statement, quote))
    shared = stated.keys() & said.keys()
    flipped = {word for word in shared if stated[word].isdisjoint(said[word])}
    chosen = {token.form for token in content(statement) if token.families and token.form not in rivals.EVERYDAY}
    denies, was_denied = map(cues.NEGATION.within, (statement, quote))
    if writer == "model" and denies and was_denied and len({frozenset(stated[word]) for word in flipped}) < 2:
        # "X should not be updated" and "X is never updated" differ only in how far the denial is seen to reach.
        bans, banned = (any(True in sides for sides in each.values()) for each in (stated, said))
        return bool(flipped & chosen) or (banned and not bans)
    if flipped & chosen or len(flipped) * 2 > len(shared):
        return True
    # "Never do that" shares no word with its statement, and has only its "never" to go by.
    return not shared and was_denied and not denies


def _sides(text: str, *, by_clause: bool) -> dict[str, set[bool]]:
    """Whether each word is wanted or banned. It is both where a denial may or may not reach into its clause."""
    sides = defaultdict(set)
    for part in (text, *(_CLAUSE_END.split(text) if by_clause else ())):
        for position in _positions(part) if part is text or len(content(part)) > 1 else ():
            for word in position.words:
                sides[word].add(position.against)
    return sides


def _positions(text: str) -> tuple[Position, ...]:
    return stance_of(tokens(text)).positions


def _is_in_another_order(statement: str, quote: str) -> bool:
    """From and to, before and after, or who does what to whom."""
    stated, said = _directions(statement), _directions(quote)
    if any(said[word] and stated[word].isdisjoint(said[word]) for word in stated):
        return True
    one, other = ([token.form for token in content(text)] for text in (quote, statement))
    if _PASSIVE.search(statement) and not _PASSIVE.search(quote):
        return False
    # "A comment on the PR from Sam" is "Sam's PR comment".
    nouns = {token.form for word in re.findall(r"(?i)\b(?:the|an?) (\w+)", quote) for token in content(word)}
    for (subject, verb), (new_subject, new_verb) in ((a, b) for a in pairwise(one) for b in pairwise(other)):
        is_swapped = new_subject in one[one.index(verb) + 1 :][:2] and subject in other[other.index(new_verb) + 1 :][:2]
        if verb == new_verb and subject != new_subject and is_swapped and verb not in nouns:
            return True
    return False


def _swaps_the_ends(statement: str, quote: str) -> bool:
    """A floor for a ceiling, or "delete before asking" for "ask before deleting". A denial may rightly turn either."""
    if cues.NEGATION.within(statement) != cues.NEGATION.within(quote):
        return False
    stated, said = (
        {(each["number"], bool(each["lower"])) for each in _BOUND.regex.finditer(text)} for text in (statement, quote)
    )
    if any((number, not is_lower) in said for number, is_lower in stated - said):
        return True
    return any(
        order == its_order and anchor in its_lead - lead and its_anchor in lead - its_lead
        for lead, order, anchor in _sequences(statement)
        for its_lead, its_order, its_anchor in _sequences(quote)
    )


def _sequences(text: str) -> Iterator[tuple[set[str], str, str]]:
    """Each "before" or "after", between all the words up to it and the one that follows."""
    row = [each for each in tokens(text) if each.role != "filler"]
    for n, (opener, word) in enumerate(pairwise(row)):
        if opener.role == "order":
            yield {each.form for each in row[:n]}, opener.form, word.form


def _picks_a_rival(statement: str, quote: str) -> bool:
    """The person answered with one name, and the statement has the other."""
    answer, stated = content(quote), content(statement)
    if len(answer) != 1 or answer[0] in stated or cues.NEGATION.within(quote) or cues.NEGATION.within(statement):
        return False
    return any(set(answer[0].families).intersection(each.families) for each in stated)


def _directions(text: str) -> defaultdict[str, set[str]]:
    directions, row = defaultdict(set), [each for each in tokens(text) if each.role != "filler"]
    for opener, word in pairwise(row):
        if opener.role in ("from", "order") or (opener.role == "to" and any(each.role == "from" for each in row)):
            directions[word.form].add(opener.form if opener.role == "order" else opener.role)
    return directions


def _reaches_further(statement: str, quote: str) -> bool:
    """It says "all" where the person did not, or leaves a word out of a clause that it otherwise repeats."""
    stated = _forms(content(statement))
    clauses = (_forms(content(without_fillers(each))) for each in _CLAUSE_END.split(quote))
    is_cut = any(0 < len(words - stated) < len(words & stated) for words in clauses)
    return is_cut or (_SWEEPS.within(statement) and not _SWEEPS.within(quote))


def _has_another_force(statement: str, quote: str) -> bool:
    """It makes a choice of a duty, or a duty of a liking."""
    stated, said = ({each.lower() for each in _LEEWAY.regex.findall(text)} for text in (statement, quote))
    permits, permitted = (any(each.permits for each in _positions(text)) for text in (statement, quote))
    is_hardened = cues.PREFERENCE.within(quote) and cues.ABSOLUTE.within(statement) and not cues.ABSOLUTE.within(quote)
    is_loosened = permits and not cues.NEGATION.within(statement)
    return is_hardened or (not permitted and (is_loosened or bool(stated - said)))


def _drops_a_condition(statement: str, quote: str) -> bool:
    stated = _forms(content(statement))
    if (asking := _ASKS_FIRST.regex.search(quote)) and not _ASKING.within(statement):
        act = _forms(content(asking[1]))
        if act and act <= stated and not cues.NEGATION.within(statement):
            return True
    if not _EXCEPTION.within(quote) or _EXCEPTION.within(statement):
        return False
    wanted = _forms(content(re.split(r"[.;,]| (?:you|we) (?:can|may) ", _EXCEPTION.regex.split(quote)[-1])[0]))
    return bool(wanted) and wanted.isdisjoint(stated)
