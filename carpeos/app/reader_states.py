"""Where a session's work stands, in the reader's words. It is kept as a turn of the assistant's, and is unverified."""

from collections.abc import Iterator

from carpeos.app.author import Author
from carpeos.app.zone import Zone
from carpeos.domain.evidence import Evidence, sight
from carpeos.domain.excerpt import ReaderState
from carpeos.domain.policies.discretion import private_in
from carpeos.domain.tool_record import tool_record_in
from carpeos.domain.turn import STATE_OF_WORK, Excluded, Turn

FINISHED, UNFINISHED = "Finished. ", "Unfinished. "
_LONGEST = 600
_PROMPTS_OF_A_CHAT = 2


def is_state_of_work(turn: Evidence) -> bool:
    """Only a policy writes one, so no capture can pass for it."""
    return turn.actor.kind == "policy" and turn.words is not None and turn.words.name == STATE_OF_WORK


def closing_reply(zone: Zone, prompt_at: int, prompt: Evidence, excluded: Excluded) -> Evidence | None:
    """The reply that ends a session, if this is its last prompt and it was more than a chat."""
    catalog = zone.catalog()
    if catalog.prompts_in(prompt.session)[-1:] != [prompt_at]:
        return None
    session = catalog.session(prompt.session)
    turns = [each for each in zone.turns(session).values() if each.place and not is_state_of_work(each)]
    typed = {each.evidence_id: each.text for each in turns if each.speaker == "human"}
    is_a_chat = len(typed) <= _PROMPTS_OF_A_CHAT and not any(map(tool_record_in, turns))
    # A paraphrase of something private could no longer be told apart.
    if is_a_chat or any(map(private_in, typed.values())) or excluded({each.place for each in turns if each.place}):
        return None
    return turns[-1] if turns[-1].speaker == "assistant" and turns[-1].said_at > prompt.said_at else None


def evidence_of(state: ReaderState, prompt: Evidence, author: Author) -> Iterator[Evidence]:
    """It is dated with the last prompt. After the closing reply, it would be what a later "yes" agrees to."""
    if (words := prompt.words) and prompt.session and state.text:
        turn = Turn(
            text=(FINISHED if state.is_finished else UNFINISHED) + _shortened(state.text),
            speaker="assistant",
            name=STATE_OF_WORK,
            provider=words.provider,
            session_id=words.session_id,
            turn_id=words.turn_id,
            said_at=prompt.said_at,
        )
        yield sight(turn, words.place, prompt.session, author.as_policy())


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST].rpartition(' ')[0] or text[:_LONGEST]}…"
