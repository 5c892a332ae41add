"""At a session's start, the brief. At a prompt, what bears on it."""

from carpeos_adapters.home.session_switch import SessionSwitch, ends_the_silence
from carpeos_adapters.home.settings import switched_off
from carpeos_cli.hooks.background import start_catch_up
from carpeos_cli.hooks.occasion import Occasion

_OFF_THE_RECORD = 'CarpeOS: this session is off the record. Start a prompt with "back on the record" to end that.'
_ON_THE_RECORD = "CarpeOS: this session is back on the record."
_SILENCED = (
    "CarpeOS keeps nothing of this session, because CARPEOS_CAPTURE=off reached it. {host} gives all its sessions the "
    "variables of the one that started its background server. If you did not mean this, quit them all, stop that "
    'server and start again. To silence one session alone, type "off the record".'
)


def respond(occasion: Occasion) -> None:
    host, payload = occasion.host, occasion.payload
    if host.is_aside(payload):
        return
    if occasion.moment == "start" and payload.session:
        parents = [SessionSwitch(occasion.call.home, each) for each in host.parents_of(payload) - {payload.session}]
        SessionSwitch(occasion.call.home, payload.session).inherit(parents)
    if switched_off("CARPEOS_CAPTURE"):
        if host.shares_environment and occasion.moment == "prompt" and not host.mark_of(payload):
            occasion.answer(notice=_SILENCED.format(host=host.title))
        return
    prompt = host.prompt_of(payload)
    notice = _notice(occasion.call.home, payload.session, prompt)
    if notice == _OFF_THE_RECORD:
        occasion.answer(notice=notice)
        return
    if not (zone := occasion.zone()):
        return
    from carpeos_adapters.home.briefs.briefer import Briefer
    from carpeos_adapters.home.briefs.sessions import session_in

    # Such a host runs no hook after a compaction, but its transcript shows one.
    compacted_at = host.compacted_at(payload) if occasion.moment == "prompt" else 0
    if compacted_at and (session := session_in(zone[0], payload.session)).began_at < compacted_at:
        session.compacted()
    briefer = Briefer(*zone, occasion.cwd, payload.session, host)
    is_attended = not host.mark_of(payload)
    if occasion.moment == "start":
        context = briefer.at_start(payload.kind("source"))
    elif not host.takes_context:
        context = ""
    else:
        context = briefer.on_prompt(_typed(prompt) if is_attended else "", occasion.sent)
        # The whole prompt, since an error is most often pasted.
        lesson = briefer.lesson_for(prompt) if is_attended and zone[1].flag("prompt_recall") else ""
        context = "\n".join(filter(None, (context, lesson)))
    occasion.answer(context, notice or (briefer.news() if is_attended and host.shows_notices else ""))
    if briefer.is_behind:
        start_catch_up(*zone)


def _notice(home: str, session: str, prompt: str) -> str:
    """The capture hook throws the switch, and may run before or after this one. So the prompt's own words count."""
    if not session:
        return ""
    if SessionSwitch(home, session).asks_for_silence(prompt):
        return _OFF_THE_RECORD
    return _ON_THE_RECORD if ends_the_silence(prompt) else ""


def _typed(prompt: str) -> str:
    """The person's own words in the prompt."""
    if not any(sign in prompt for sign in ("<", "---")):
        return prompt
    from carpeos_adapters.transcripts.speech import words_of

    return words_of("human", [prompt])
