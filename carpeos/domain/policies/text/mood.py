"""Ways of saying something without settling it: asking, supposing, hedging, reporting, or meaning it only for now."""

from carpeos.domain.policies.text.cues import ABSOLUTE, STANDING
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.text.quotation import blank_quotations

_AUXILIARY = r"(?:should|shall|would|could|can|do|does|did|is|are|was|were|will|have|has)(?:n'?t)?"
INTERROGATIVE = Pattern(
    r"(?:(?:and|but|so|or|also|ok|okay|btw|hmm+),? )*(?:"
    r"(?:should|shall|would|could|can|did|is|are|was|were|will|does)(?:n'?t)? "
    r"(?:we|i|you|u|it|this|that|there|they|the)»"
    r"|(?:do|have) (?:we|i|you|u|they)»|don'?t (?:we|you think)»|(?:is|would|does) \S+ (?:be|better|still|always|have)»"
    rf"|(?:what|why|how|where|which|who|when) {_AUXILIARY}»"
    rf"|(?:what|which|how) (?!we|i|you)\w+ {_AUXILIARY}»(?! \w+ (?:is|are)»)"
    r"|(?:what|how|where|who)'?s»|(?:what|how) (?:about|much|many|come)»|why»|any (?:idea|reason|thoughts)|¿)"
)
_QUESTION = Pattern(
    r"[?？][\s!)*]*$",
    r"(?:ですか|ますか|でしょうか|ましょうか|べきか|かな[あぁ]?|のか|っけ|[할을될갈쓸볼일]까요?|나요|인가요?|는지|는가"
    r"|건가|어때요?|[吗呢])[。.\s]*$",
    r"是不是|要不要|能不能|该不该|是否应该|为什么|怎么样",
    r"«(?:tell me|explain|check|find out|ask(?:ing)?|know|remind me|remember|recall) (?:whether|why|if (?:we|it|the))»",
    r"«(?:what|when|why|which \w+|how|where) (?:we|i) (?:decided|agreed|chose|settled|picked)»",
)
_POLITE_ORDER = Pattern(r"(?:can|could|would|will) (?:you|u) (?:please |pls )?(?:always|never|stop|quit)»")
_ASKS_TO_KEEP = Pattern(
    r"(?:can|could|would|will) (?:you|u) (?:please |pls )?(?:remember|note|record|make sure|update \S+\.md)»"
)
_POLITE = Pattern(r"«(?:can|could|would|will) (?:you|u)»|(?:くれ|もらえ)(?:ますか|ませんか|る)|줄래|주실래|주시겠")

_REPROACH = Pattern(r"«why (?:\w+ ){0,3}(?:you|u)»|«(?:can|could) we»|«(?:didn'?t|haven'?t) (?:i|we)»")
SUPPOSING = Pattern(
    r"(?:^|[,:] |«(?:just|now|but|and|so) )(?:let'?s )?(?:suppose|supposing|imagine|pretend|assuming)»",
    r"«(?:what if|hypothetical(?:ly)?|in theory|let'?s (?:say|assume)|for the sake of argument|thought experiment)»",
    r"^(?:say|assume) (?:that )?(?:we|i)»|«in an? (?:ideal|perfect) world|«(?:role-?play|devil'?s advocate)",
    r"«(?:supongamos|imagina|angenommen|supposons|imaginons|допустим|предположим)»|仮に|만약에? .*다면|假设|假如",
)
_HYPOTHETICAL = Pattern(
    r"«if (?:we|i) (?:ever |had |were |did |went |chose |took |end up |\w+ed»|decide|go with|switch|move|adopt|choose"
    r"|pick)",
    r"^(?!from now|going forward|always|never)[^.]{0,200}?«if»[^.]{0,120}(?:«would|«could»|«(?:we|it|that|they)'d»)"
    r"|«(?:would|could|should)(?: have|'ve) (?:\w+ed|been|gone|done|chosen)»",
    r"«(?:had|were) we»|«i wish»|«would be (?:nice|cool|great|good|better|interesting)"
    r"|«(?:wenn|si) .{0,80}(?:würde|ría|rait)",
    r"もし.{0,60}(?:たら|なら|れば)|としたら|とすれば|(?:했|한|쓴|간)다면|如果(?:我们)?(?:改|换|决定|当初)|要是"
    r"|если бы",
)
_HEDGED = Pattern(
    r"«(?:maybe|perhaps|possibly|probably|might|not sure|unsure|undecided|tempted|leaning|someday|one day|tbd)»",
    r"«(?:wonder(?:ing)?|considering|debating|torn|toying|thinking (?:about|of)|i guess|we could|we may"
    r"|(?:option|idea|alternative|possibility) (?:would be|is to))»",
    r"«(?:haven'?t|have not|not yet|never|hasn'?t been|not|nothing(?:'s| is)?) (?:really |yet |actually )?"
    r"(?:decided|agreed|settled|chosen)»",
    r"«(?:need|have|yet|trying) to (?:decide|choose)»|«whether»|«decided (?:on )?nothing"
    r"|«almost (?:decided|chose|went)|«(?:i|we) (?:never|didn'?t) (?:said|say|decide|agree)»",
    r"«(?:not saying|don'?t think|no idea|just an idea|thinking out loud|up for debate|open question)»",
    r"«(?:quiz[aá]s?|tal vez|capaz|vielleicht|peut-être|talvez|może|может быть|возможно|наверное)»",
    r"かもしれ|かも[。ね]?$|迷って|検討中|未定|たぶん|多分|아마|고민|지도 몰|也许|或许|还没(?:决定|定|想好)|在考虑",
)
TEMPORARY = Pattern(
    r"«(?:for (?:now|today|tonight|the moment|the time being|a (?:sec|second|minute|moment|bit))|right now|rn|atm)»",
    r"«(?:(?<!mean it )this (?:once|time|one time)|just once|temporarily|(?:is|it'?s|just|only) temporary"
    r"|at the moment|in the meantime|one-off)»|^(?:hold off|keep this pr)»",
    r"«(?:for|in|on|during) this (?:one|task|change|pr|commit|fix|run|turn|step|session|chat|reply|answer|ticket|pass"
    r"|round|test|demo|case|edit|refactor|hotfix|experiment|spike)»(?! branch»)",
    r"(?<!from )(?<!starting )(?<!as of )«(?:today|tonight|this (?:morning|afternoon|evening))»",
    r"«(?:don'?t|do not|not|no need)»[^,.;]{0,60}«yet»|«(?:until|till) i(?:'ve|'m)? "
    r"(?:say|tell|have|look|review|check|get|done|back)",
    r"«while (?:i'?m|i am|i|we'?re|we|you'?re|you) (?:debug|test|fix|edit|look|investigat|review|work on this|do this)",
    r"«(?:por ahora|esta vez|por el momento|erstmal|vorerst|diesmal|pour l'instant|cette fois|por enquanto|na razie"
    r"|пока что|в этот раз)»",
    r"今回|今は|今だけ|今日は|とりあえず|一旦|いったん|ひとまず|まだ.{0,12}ないで|이번[만엔에 ]|일단|지금은|오늘[은만]"
    r"|당분간|아직.{0,12}지 ?마|这次|本次|暂时|先(?:不|别)|今天",
)
ELSEWHERE = Pattern(
    r"«(?:my|our|his|her|their) (?:last|previous|old|former) (?:job|company|team|employer|boss|project|place|gig)»",
    r"^(?:some|many|most|other) (?:people|teams|companies|devs|projects|folks)»|前の(?:会社|職場)|전 회사|上一?家公司",
)
_REPORTED = Pattern(
    r"^(?:our|the|a|an|my|that|another) (?:(?:previous|last|old|former|other|original|main) )?"
    r"(?:competitors?|maintainers?|authors?|friend|professor|colleague|coworker|contractor)»(?: of \w+)? "
    r"(?:decided|chose|picked|always|never|uses?|prefers?|wants?)»|^at \w+,? they»",
    r"(?<!«i )(?<!«we )(?<!«i've )(?<!«i just )(?<!«i already )«"
    r"(?:says|said|claims|claimed|argues|insists|thinks|believes"
    r"|recommends|suggests|suggested|advises|told (?:me|us)|tells (?:me|us)|keeps (?:saying|telling)|wrote that"
    r"|states that)»",
    r"«(?:according to|apparently|supposedly|allegedly|i (?:read|heard|saw) (?:that|somewhere|a|an|in|on|you))»",
    r"^(?:he|she)»|^they (?:\w+ed|always|never|use|want|prefer)»(?! (?:have to|must|need to|go|live|belong|get)»)"
    r"|«(?:people|docs|they|others|guides?) (?:say|recommend|suggest)»|«(?:según|laut|selon)»",
    r"«(?:mon|ma|meu|minha|mi|mein|meine|мой|моя) (?:\w+ ){1,2}(?:dit|disait|diz|dizia|dice|decía|sagt|meint|говорит)"
    r"(?: qu[e']|,? (?:dass|что)»)",
    r"«used to»(?!.*«(?:now|but|no longer|anymore)»)",
    r"と書いて|と言って|によると|らしい|そうです|[다라]고 (?:하|했|합|써|적)|[다라]던데|에 따르면|据说|听说"
    r"|(?:文档|他|她|同事|文章)[里上]?说",
)
_DICTATED = Pattern(
    r"^(?:\w+ )?(?:write|draft|generate|compose|create|add|make|give me)»[^.]{0,60}"
    r"«(?:announcing|saying|stating|explaining|titled|claiming|that (?:says|states|explains|checks|verifies|tells)"
    r"|(?:about|on) (?:how|why))»",
    r"^(?:replace|change|set|update) the (?:\w+ ){0,2}(?:headline|banner|tagline|slogan|caption|tooltip|heading|title"
    r"|label|text|copy) (?:with|to) _",
)
WITHDRAWAL = Pattern(
    r"«(?:just kidding|only joking|jk|said no one ever|yeah,? right)»|\s/s$|冗談|농담|开玩笑",
    r"(?:^|, )what could (?:possibly )?go wrong\W*$",
    r"^(?:(?:actually|wait|no|hmm|oh|ok)\W+){0,3}(?:never ?mind|nvm"
    r"|(?:scratch|forget|ignore|disregard) (?:that|this|it))\W*$",
)


def is_question(sentence: str) -> bool:
    """An order that is merely polite ("could you always sign off commits?") is no question."""
    if _POLITE_ORDER.opens(sentence) or (_POLITE.within(sentence) and STANDING.within(sentence)):
        return False
    if _ASKS_TO_KEEP.opens(sentence) and ABSOLUTE.within(sentence):
        return False
    return _QUESTION.within(sentence) or INTERROGATIVE.opens(sentence)


def is_a_request_or_a_reproach(question: str) -> bool:
    """Such as "can you keep them short?" and "why did you use npm?", which ask for no answer."""
    return _POLITE.within(question) or _REPROACH.within(question) or not INTERROGATIVE.opens(question)


def doubt_about(sentence: str) -> str | None:
    """The reason code for why these words settle nothing, or None when they are asserted."""
    words = blank_quotations(sentence.replace("’", "'"))
    if is_question(words):
        return "question"
    for code, patterns in _DOUBTS:
        if any(pattern.within(words) for pattern in patterns):
            return code
    return None


_DOUBTS = (
    ("hypothetical", (SUPPOSING, _HYPOTHETICAL)),
    ("withdrawn", (WITHDRAWAL,)),
    ("task", (_DICTATED,)),
    ("one_turn", (TEMPORARY,)),
    ("reported", (_REPORTED, ELSEWHERE)),
    ("hedged", (_HEDGED,)),
)
