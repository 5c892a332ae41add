"""What, if anything, a person's reply approves in the assistant's turn before it."""

import re
from functools import lru_cache

import attrs

from carpeos.domain.candidate import Exchange, Span
from carpeos.domain.policies.text.asides import tidy, without_fillers
from carpeos.domain.policies.text.assent import Agreement, Reply, reply_in
from carpeos.domain.policies.text.cues import NEGATION
from carpeos.domain.policies.text.offers import Offer, Offers, holds_a_choice, offers_in
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.text.references import dangles
from carpeos.domain.policies.text.sentences import SHORT_TURN
from carpeos.domain.policies.text.tokens import content, names_a_tool, tokens
from carpeos.domain.regexes import lazy_regex

_LONGEST_NAME = 3
_NAMED_OPTION = lazy_regex(r"\b(?:option|approach) ([1-5a-e])\b", re.IGNORECASE)
_POLICY_TALK = Pattern(
    r"«(?:conventions?|standard(?:i[sz]e|i[sz]ing)?|a rule|the rule|policy|adopt(?:ing)?|from now on|going forward"
    r"|from here on|project-wide|repo-wide)»",
    r"«(?:for|across|throughout) (?:this|the(?: whole| entire)?) (?:repo|repository|project|codebase|team|app)»"
    r"|^(?:we (?:should )?)?(?:always|never)»",
    r"今後|統一|ルール|方針|採用|規約|앞으로|통일|규칙|컨벤션|표준|도입|以后|统一|规范|约定|采用",
)
_LAYS_DOWN = Pattern(
    r"«(?:(?:a|the|our) (?:convention|rule|standard|policy)(?=\W*$| (?:for|here|that)»)|adopt|standardi[sz]e on"
    r"|from now on|going forward|from here on|project-wide|repo-wide)»",
    r"今後|統一|앞으로|통일|以后|统一",
)
_WORDS_OF_A_NAME = 4
_ABOUT_TO = Pattern(r"(?:je vais|voy a|vou|ich werde|сейчас я)»|我(?:将|来|现在)|让我")
_NEXT_STEP = Pattern(
    r"(?:(?:i|we)(?:'ll| will| can| could)? )?(?:also |now |go ahead and )?"
    r"(?:go ahead|re-?run|run|fix|commit|push|open|add|create|update|install|show|check|look|start"
    r"|restart|delete|remove|revert|implement|continue|proceed|investigate|try|debug|write|generate|apply|merge"
    r"|deploy(?! only)|test|clean|draft|explain|bump|upgrade|kick|preview|review|patch|retry|skip|leave|undo|roll)"
    r"(?:n?ing)?»",
    _ABOUT_TO.source,
)
_BARE_NAME = Pattern(r"\W*(?:the |an? )?[!-~]+")
# Each of these characters counts as a word, so any short remark shares a few with the question.
_UNSPACED = Pattern(r"[\u3400-\u9fff]")
_IF_YOU = Pattern(r"«if you(?:'d)?»")
_NEXT_STEP_TALK = Pattern(r"«(?:first|next|start with|tackle|should i do)»(?<!the first)")
_ASKS_WHAT_IS_NEXT = Pattern(
    r"«(?:what|which|where)»[^?]{0,60}«(?:do|tackle|work on|fix|take on) (?:first|next)\W*$",
    r"次[はに]何|(?:どれ|どこ|何|どの\w{1,6})から|まずは|下一步|接下来|先(?:做|从|处理)哪",
    r"(?:무엇|어디|뭐|어느 것)부터|다음[은으]",
    r"«(?:empezamos|seguimos con|par (?:quoi|où) commencer|womit|с чего)»",
)


@attrs.frozen(kw_only=True)
class Approval:
    span: Span
    """The person's words."""
    proposal: Span
    """The assistant's."""
    statement: str
    offered: str
    """The proposal without what introduces it."""
    is_choice: bool
    topic: str
    """What the options were for."""
    question: str
    """What the assistant asked, which may be all that says how far the proposal reaches."""
    is_in_a_long_turn: bool

    @property
    def is_policy(self) -> bool:
        """Whether the assistant itself spoke of a convention or a rule."""
        return _POLICY_TALK.within(f"{self.statement} {self.question}") and not _ASKS_WHAT_IS_NEXT.within(self.question)

    @property
    def is_plainly_a_decision(self) -> bool:
        """In a long turn, only where the assistant asked about a rule, a named tool, or the choice for a named job."""
        if not self.is_in_a_long_turn:
            return True
        name = " ".join(self.offered.split()[: _WORDS_OF_A_NAME * (1 if self.is_choice else 2)])
        is_named = self.topic or names_a_tool(name) or _LAYS_DOWN.within(f"{self.question} {self.statement}")
        return bool(self.question and is_named)

    @property
    def is_a_fragment(self) -> bool:
        """An option says little without what it was an option for. A number may also pick a question."""
        is_a_bare_name = _BARE_NAME.covers(self.statement)
        lacks_a_subject = not (self.topic or self.is_policy or names_a_tool(self.offered))
        is_a_question = self.offered.endswith(("?", "？"))
        return (self.is_choice and (is_a_bare_name or lacks_a_subject)) or is_a_question or dangles(self.statement)

    @property
    def is_next_step(self) -> bool:
        """Most things that people agree to are only the next step of a task."""
        is_asked_for = _NEXT_STEP_TALK.within(self.question) or _ASKS_WHAT_IS_NEXT.within(self.question)
        is_a_step = _NEXT_STEP.opens(without_fillers(self.offered)) or is_asked_for
        return (is_a_step or _ABOUT_TO.opens(self.topic)) and not self.is_policy


@lru_cache(maxsize=2048)  # Several rules, the encoder and the gate ask about the same turns.
def approval_in(exchange: Exchange) -> Approval | None:
    """None unless the reply plainly agrees, and it is plain to what."""
    reply = reply_in(exchange.text) if exchange.previous else None
    if reply is None or exchange.previous is None:
        return None
    is_a_name = 0 < len(content(reply.rest)) <= 2 * _LONGEST_NAME and len(exchange.text) <= SHORT_TURN
    if not reply.agreement and not is_a_name:
        return None
    offers = offers_in(exchange.previous)
    option = _chosen(reply, offers)
    offer = option or _agreed(reply, offers)
    if offer is None or not content(offer.words):
        return None
    topic = offers.topic if option else ""
    statement = tidy(f"{topic}{' ' if topic.endswith('?') else ': '}{offer.words}" if topic else offer.words)
    if reply.proviso:
        statement = tidy(f"{statement.rstrip('.')}, {reply.proviso}")
    return Approval(
        span=reply.span,
        proposal=offer.span,
        statement=statement,
        offered=offer.words,
        is_choice=bool(option),
        topic=topic,
        question=offers.question,
        is_in_a_long_turn=len(exchange.previous) > SHORT_TURN,
    )


def _chosen(reply: Reply, offers: Offers) -> Offer | None:
    position = reply.position
    if position is None and (proposal := _agreed(reply, offers)) and (named := _NAMED_OPTION.search(proposal.words)):
        position = "1a2b3c4d5e".index(named[1].lower()) // 2
    if position is not None:
        return offers.options[position] if offers.options and position < len(offers.options) else None
    named_options = [option for option in offers.options if option.words.casefold() == reply.rest.casefold()] or [
        option for option in offers.options if _names(reply.rest, option.words, offers.topic)
    ]
    # Words that still hold a choice or a condition are no option, however the offer was divided.
    named_options = [each for each in named_options if not (holds_a_choice(each.words) or _IF_YOU.within(each.words))]
    return named_options[0] if len(named_options) == 1 and offers.question else None


def _agreed(reply: Reply, offers: Offers) -> Offer | None:
    proposal = offers.proposal
    if proposal is None or reply.position is not None:
        return None
    answers_by_name = offers.question and not _UNSPACED.within(reply.rest)
    if _names(reply.rest, proposal.words) and (reply.agreement or answers_by_name):
        return proposal
    # "Ok, show me the schema" only acknowledges; so does a "yes" when nothing was asked.
    needed = Agreement.FIRM if not offers.question else Agreement.YES if content(reply.rest) else Agreement.NOD
    return proposal if reply.agreement >= needed and not _departs(reply.rest, proposal.words) else None


def _names(words: str, offered: str, topic: str = "") -> bool:
    """Whether the person's words are all taken from the offer."""
    said = {token.form for token in content(words)} - {token.form for token in content(topic)}
    if not 0 < len(said) <= _LONGEST_NAME or any(token.role in ("negation", "stop") for token in tokens(words)):
        return False
    return said <= {token.form for token in content(offered)}


def _departs(words: str, offered: str) -> bool:
    """Whether the person goes on to name a rival of what was offered, or to ban it."""
    said, proposed = content(words), content(offered)
    families = {family for token in proposed for family in token.families}
    names_a_rival = any(families.intersection(token.families) for token in said if token not in proposed)
    return names_a_rival or (NEGATION.within(words) and not set(said).isdisjoint(proposed))
