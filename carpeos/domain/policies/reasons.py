"""What each reason code means, in a sentence for people."""

from collections.abc import Sequence

_SIGNS = {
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
    "permitted": "It permits something that was banned.",
    "returned": "It goes back to an earlier tool.",
    "alone": "It is a general instruction, and all that the turn says.",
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
    "dated": "It is a rule that names its last day.",
    "approved": "You approved the assistant's proposal.",
    "encoder": "The offline model judged that it is meant to last.",
    "model": "A language model proposed it.",
    "stated": "You stated it yourself.",
    "pointed": "The agent pointed at these words of yours.",
    "asked": "You asked for it to be remembered.",
    "answer": "It answers the assistant's question, which is given with it.",
    "correction": "You said it to correct the agent.",
    "retold": "You gave this instruction in several sessions.",
}
_ABOUT_THE_WORDING = {
    "unsaid_name": "The wording that was offered has a name, number or path that was not said.",
    "unsaid_words": "The wording that was offered adds to what was said, or leaves much of it out.",
    "turned_round": "The wording that was offered turns the meaning round.",
    "reaches_further": "The wording that was offered covers more than you said.",
    "drops_exception": "The wording that was offered leaves out your exception.",
}
_OBJECTIONS = {
    # Why something was held
    "loosens_safeguard": "It loosens a safeguard, and your own words do not say so.",
    "passing_remark": "It reads as a passing remark, not as a rule.",
    "unknown_branch": "It is for one branch, and which one is not known.",
    "unsure": "It may be meant to last, but the signs are too weak to be sure.",
    "procedure": "It is a procedure, and those wait for your review.",
    "fact_candidate": "It states a fact, and those wait for your review.",
    "one_turn": "It seems to hold only for the task at hand.",
    "complaint": "It complains of what happened, and lays nothing down.",
    "hedged": "It is worded as a possibility, not as settled.",
    "reported": "It reports what someone else said or does.",
    "needs_context": "It does not say by itself what it is about.",
    "unclear_approval": "You agreed, but it is unclear to what.",
    "too_broad": "The extractor pointed at a long stretch of text, not at a statement.",
    "hold_first": "Hold-first is on, so everything waits for your review.",
    "not_confirmed": "A later policy read the same turn and did not confirm it.",
    "near_duplicate": "It says nearly the same as a memory that you have.",
    # Whose words they are
    "paste": "It was pasted, or reads like something pasted.",
    "script": "A script sent it, or it reads like a script's prompt.",
    "scheduled": "The agent scheduled this prompt for itself.",
    "host": "The agent's app wrote this prompt.",
    "template": "It is the text of a command's template.",
    "file": "It is the text of a file that you attached.",
    "taken_back": "You took it back in your next prompt.",
    "rewound": "You rewound the conversation to before it.",
    # Why something was rejected
    "question": "It is a question.",
    "hypothetical": "It supposes something, and decides nothing.",
    "withdrawn": "You took it back in the same turn.",
    "not_own_words": "It is quoted, pasted or code, not your own words.",
    "not_approved": "Your reply does not plainly approve the proposal.",
    "reversal": "It undoes an earlier memory, and states no rule of its own.",
    "task": "It is the task of the moment.",
    "too_long": "It is too long to be one statement.",
}
_MEANINGS = _SIGNS | _ABOUT_THE_WORDING | _OBJECTIONS
# A single common word, such as "actually", sets these off. They tip a score, and explain nothing.
_FAINT = frozenset({"order", "contrast", "no_longer", "tool", "declared"})


def explain(code: str) -> str:
    """A code that is not known here, as from a newer release, comes back as it is."""
    return _MEANINGS.get(code, code)


def has_objection(codes: Sequence[str]) -> bool:
    return any(code in _OBJECTIONS for code in codes)


def deciding(codes: Sequence[str]) -> list[str]:
    """The reasons that account for the verdict. An objection overrules every sign, which would only contradict it."""
    left_out = _SIGNS if has_objection(codes) else _FAINT
    return [code for code in codes if code not in left_out] or [*codes]
