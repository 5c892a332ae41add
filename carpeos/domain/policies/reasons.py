"""What each reason code means, in a sentence for people."""

_MEANINGS = {
    # Why something was proposed
    "keyword": "It holds a cue word such as “always” or “decided”.",
    "explicit": "It says of itself that it is meant to last.",
    "standing": "It says that it holds from now on.",
    "decided": "It says that something was decided.",
    "absolute": "It says always or never to do something.",
    "rule": "It calls itself a rule or a convention.",
    "preferred": "It states a preference.",
    "moving": "It says that the project moves from one thing to another.",
    "changed": "It announces a change of mind.",
    "ban": "It bans a kind of thing, not one instance.",
    "duty": "It says what all things of a kind must do.",
    "our_way": "It speaks of how the team works.",
    "reminder": "It asks to be remembered, or says that it was said before.",
    "declared": "It states the new state of things.",
    "settling": "It settles how a kind of thing is handled.",
    "lifted": "It says that something is no longer done or needed.",
    "habit": "It corrects a habit of the agent's.",
    "practice": "It says how things are done here.",
    "every_project": "It speaks of all your projects.",
    "this_project": "It speaks of the project as a whole.",
    "general": "It covers every case, not one.",
    "always": "It says that something is always or never so.",
    "convention": "It says where things go or what a limit is.",
    "choice": "It chooses something to use.",
    "order": "It gives an instruction.",
    "contrast": "It puts one thing in place of another.",
    "no_longer": "It says that something is different now.",
    "tool": "It names a tool or a convention that has rivals.",
    "approved": "You approved the assistant's proposal.",
    "encoder": "The offline model judged that it is meant to last.",
    "model": "A language model proposed it.",
    "stated": "You said it with `remember`.",
    "pointed": "The agent pointed at these words of yours.",
    # Why something was held
    "unsure": "It may be meant to last, but the signs are too weak to be sure.",
    "procedure": "It is a procedure, and those wait for your review.",
    "fact_candidate": "It states a fact, and those wait for your review.",
    "one_turn": "It seems to hold only for the task at hand.",
    "hedged": "It is worded as a possibility, not as settled.",
    "reported": "It reports what someone else said or does.",
    "needs_context": "It does not say by itself what it is about.",
    "unclear_approval": "You agreed, but it is unclear to what.",
    "too_broad": "The extractor pointed at a long stretch of text, not at a statement.",
    "hold_first": "Hold-first is on, so everything waits for your review.",
    "not_confirmed": "A later policy read the same turn and did not confirm it.",
    "near_duplicate": "It says nearly the same as a memory that you have.",
    # Why something was rejected
    "question": "It is a question.",
    "hypothetical": "It supposes something, and decides nothing.",
    "withdrawn": "You took it back in the same turn.",
    "not_own_words": "It is quoted, pasted or code, not your own words.",
    "not_approved": "Your reply does not plainly approve the proposal.",
    "task": "It is the task of the moment.",
    "too_long": "It is too long to be one statement.",
}


def explain(code: str) -> str:
    """A code that is not known here, as from a newer release, comes back as it is."""
    return _MEANINGS.get(code, code)
