"""What, if anything, a person's reply approves in the assistant's turn before it."""

import re

import attrs

from carpeos.domain.candidate import Exchange, Span
from carpeos.domain.language.asides import tidy
from carpeos.domain.language.assent import Reply, reply_in
from carpeos.domain.language.cues import NEGATION
from carpeos.domain.language.offers import Offer, Offers, offers_in
from carpeos.domain.language.tokens import content

_NAMED_OPTION = re.compile(r"\b(?:option|approach) ([1-5a-e])\b", re.IGNORECASE)


@attrs.frozen(kw_only=True)
class Approval:
    span: Span
    """The person's words."""
    proposal: Span
    """The assistant's."""
    statement: str
    question: str
    """What the assistant asked, which may be all that says how far the proposal reaches."""
    is_choice: bool


def approval_in(exchange: Exchange) -> Approval | None:
    """None unless the reply plainly agrees, and it is plain to what."""
    reply = reply_in(exchange.text) if exchange.previous else None
    if reply is None or exchange.previous is None:
        return None
    offers = offers_in(exchange.previous)
    option = _chosen(reply, offers)
    offer = option or _agreed(reply, offers)
    if offer is None or not content(offer.words):
        return None
    statement = tidy(f"{offers.topic}: {offer.words}" if option and offers.topic else offer.words)
    return Approval(
        span=reply.span, proposal=offer.span, statement=statement, question=offers.question, is_choice=bool(option)
    )


def _chosen(reply: Reply, offers: Offers) -> Offer | None:
    position = reply.position
    if position is None and not reply.choice and (proposal := _agreed(reply, offers)):
        named = _NAMED_OPTION.search(proposal.words)
        position = "1a2b3c4d5e".index(named[1].lower()) // 2 if named else None
    if position is not None:
        return offers.options[position] if offers.options and position < len(offers.options) else None
    named_options = [option for option in offers.options if _names(reply.choice, option.words, offers.topic)]
    return named_options[0] if len(named_options) == 1 else None


def _agreed(reply: Reply, offers: Offers) -> Offer | None:
    proposal = offers.proposal
    if proposal is None or reply.position is not None or not (reply.firm or offers.question):
        return None
    if not reply.choice:
        return proposal
    if _names(reply.choice, proposal.words):
        return proposal
    # Other words followed. They are a new request only if the person had agreed first and names no rival.
    families = {family for token in content(proposal.words) for family in token.families}
    has_rival = any(families.intersection(token.families) for token in content(reply.choice))
    return proposal if reply.agreed and not has_rival and not NEGATION.within(reply.choice) else None


def _names(choice: str, offered: str, topic: str = "") -> bool:
    """Whether the person's words are all taken from the offer."""
    said = {token.form for token in content(choice)} - {token.form for token in content(topic)}
    return bool(said) and not NEGATION.within(choice) and said <= {token.form for token in content(offered)}
