"""The signs that `adj_v3` weighs. Four points promote, so a weak sign needs another beside it."""

from carpeos.domain.language import cues
from carpeos.domain.language.asides import without_fillers
from carpeos.domain.language.cues import OPENING
from carpeos.domain.language.patterns import Pattern
from carpeos.domain.language.tokens import names_a_tool

_HERE = r"(?:repo|repository|project|codebase|code base|monorepo|team|app|company|org)"
_PRACTICE = Pattern(
    r"«we(?: only| all| just| now| generally)? (?:use|follow|deploy|release|ship|store|keep|write|support|target|call|track|run|pin|squash|name|host|indent|require|allow|log)»",
    r"«we(?: don'?t| do not| aren'?t| are not|'re not| won'?t) (?:use|using|do|allow|support|supporting|deploy|keep|write|commit|store|ship|mock|push|merge|release)»",
    r"«we(?:'re| are)(?: on| an? \w+ shop| keeping| using only)»|«(?:is|are) what we use»|«is our (?:\w+ ){0,2}\w+|«our \w+(?: \w+)? (?:is|will be)»",
    r"«(?:usamos|no usamos|wir (?:verwenden|nutzen|benutzen)|on utilise|nous utilisons|używamos|używamy|используем|храним|пишем|у нас везде)»",
    r"うち(?:は|の|では)|우리(?:는| 팀)|我们(?:项目|团队)?(?:只|都|不)?用",
)
_CHOICE = Pattern(
    rf"(?:«let'?s|«we(?:'ll| will| should|'re going to| are going to|'re gonna)|«i(?: want|'d like) to|{OPENING})"
    r" ?(?:just |only )?(?:use|go with|go back to|stick (?:with|to)|switch(?: \S+){0,4} to|move(?: \S+){0,4} to|migrate(?: \S+){0,4} to|drop|ditch)»",
    r"«it is\W*$|«(?:will|is going to) (?:use|be (?:built|written|hosted|stored))»|«(?:uses|runs on|lives? in|stays? (?:on|with|in))»",
    r"«(?:usa|usemos|vamos a usar|verwende|utilise|используй)»|を使(?:う|い|って|用)|にします|[을를] (?:사용|쓰|써)|[使采]用|换成",
)
_ORDER = Pattern(
    rf"{OPENING}(?:don'?t|do not|avoid|no|keep|write|store|put|name|indent|format|prefix|pin|sign|reply|answer|respond|ask|only|treat|follow)»",
    r"«(?:must|should|shall|ha(?:s|ve) to|needs? to|can'?t|cannot|may not)(?:n'?t)?»|«i (?:don'?t |do not )?(?:want|like)»",
    r"«(?:deben?|tienen? que|no quiero|muss|müssen|doit|doivent|должны?)»|ないで|ください|こと[。]?$|지 ?마|해야|해 ?줘|必须|不要|不能|只能",
)
_CONVENTION = Pattern(
    r"«(?:is|are|gets?) (?:always |never |only |all )?(?:stored|kept|written|named|prefixed|formatted|rounded|versioned|deployed|released|signed|squashed|hashed|pinned|capped|limited|retained|indented|encrypted|hosted|managed)»",
    r"«(?:go(?:es)? (?:in|into|under|through|out|via)|lives? (?:in|under|next to)|belongs? in|expires? after|targets?|comes? with|ships? with)»",
    r"«(?:limit|timeout|maximum|minimum|max|budget|retention|length|threshold|coverage|default|version|size|ttl)»[^,.]{0,30} (?:is|will be|stays at)(?: going to be| now)? \d",
)
_EVERY = Pattern(
    r"(?:^|[,:] |«and )(?:all|every|each|any|no) (?:new |our |public )?[\w-]+(?: [\w-]+){0,3} (?:must|should|shall|needs?|ha(?:s|ve) to|gets?|go(?:es)?|uses?|ships?|comes?|requires?|are|is|in)»",
    r"«(?:everywhere|anywhere|across the (?:board|\w+)|throughout|by default|in general|whenever|every time|in all cases|for everything)»",
    r"«(?:for|on|in|to) (?:all|every|any|new) (?!of|the|th[eo]se)\w|«(?:before|after) (?:you |every |each |any )(?:commit|push|merg|pr|releas|add|chang|task)|«before (?:committing|pushing|merging|adding)",
    r"«(?:siempre|nunca|immer|niemals|toujours|jamais|zawsze|всегда|никогда|везде)»|全て|すべて|全部|모든|전부|所有",
)
_ALWAYS = Pattern(
    r"«(?:should|will|can|is|are|to|you) (?:always|never)»(?! (?:null|empty|true|false|undefined|\d|the same|showing|\w+ing|called|\w+ed»))"
)
_IN_THIS_PROJECT = Pattern(
    rf"«(?:in|for|on|across|throughout) (?:this|our|the whole|the entire) {_HERE}»|«around here»|«(?:project|repo)-wide»",
    rf"^this {_HERE} (?:uses|is|has|targets|follows|only|must|should|does)»|«(?:we|use)»[^,.]{{1,40}} here(?:[,.;]|$)",
    r"«(?:en este (?:proyecto|repo)|in diesem (?:projekt|repo)|dans ce (?:projet|dépôt)|neste projeto|в (?:этом )?проекте)»",
    r"この(?:プロジェクト|リポジトリ)(?:では|は)|이 ?(?:프로젝트|저장소|레포)(?:에서는?|는)|(?:这个|本|我们)(?:项目|仓库)",
)
_HABIT = Pattern(
    rf"{OPENING}(?:stop|quit) (?!(?:the|it|running|working|trying|everything)»)\w+ing»|{OPENING}no more \w",
    r"«(?:how many times|i keep telling you|unless i (?:ask|say|tell)|without (?:asking|my \w+))»|«ask (?:me )?(?:first|before)»",
    r"«(?:deja de|hör auf|arrête de|хватит)»|勝手に.{0,20}ないで|别再|别每次|그만",
)
_PURPOSE = Pattern(r"«(?:for|as (?:the|our)) \w")
_CONTRAST = Pattern(
    r"«(?:instead|rather than|never)»|(?:,| and) (?:not|no)»|«only\W*$|«only,|ではなく|じゃなく|말고|대신|而不是"
)
_NO_LONGER = Pattern(
    r"«(?:anymore|any more|no longer|these days|actually)»|«(?:is|are|it'?s) (?:now|(?:fine|ok|okay|allowed)\W*$)|(?<!right )«now(?:[.,!]|$)",
    r"«(?:fine|ok|okay|allowed|you can|you may|feel free)»[^.]{0,50}«now»|もう|이제",
)
_BUG_REPORT = Pattern(
    r"«(?:still|broken?|crash(?:es|ed|ing)?|fail(?:s|ed|ing)|bug|wrong|stuck|freezes|hangs|seems?|looks like|missing|getting|got an?)»",
    r"«(?:doesn'?t|does not|isn'?t|not|didn'?t|won'?t) (?:work|load|show|render|appear|open|start|seem)|«(?:i|we) (?:see|saw|get|got|noticed?|tried)»",
    r"«(?:i can'?t|i cannot|i don'?t (?:see|know|understand))»|エラーが|固ま|落ち|안 ?나|报错",
)
_ON_SCREEN = Pattern(
    r"«(?:buttons?|modal|dialog|dropdown|sidebar|navbar|header|footer|tooltip|click(?:s|ed|ing)?|hover|scroll|screenshot|popup|menu|panel|card|toggle|visible|display(?:ed)?|shown?|tab)»"
)
_THIS_ONE = Pattern(
    rf"«(?:this|these|those)»(?! (?:{_HERE}|days|point|machine|way))|«(?:line \d+|there|above|below|the (?:first|second|other|same) )|«that (?:one|file|line|function)»"
)

_SIGNS = (
    ("standing", 4, cues.STANDING),
    ("decided", 4, cues.DECIDED),
    ("absolute", 4, cues.ABSOLUTE),
    ("rule", 4, cues.RULE),
    ("preferred", 4, cues.PREFERENCE),
    ("moving", 3, cues.MOVING),
    ("changed", 3, cues.CHANGED),
    ("habit", 3, _HABIT),
    ("practice", 3, _PRACTICE),
    ("every_project", 3, cues.EVERY_PROJECT),
    ("this_project", 2, _IN_THIS_PROJECT),
    ("general", 2, _EVERY),
    ("always", 2, _ALWAYS),
    ("convention", 2, _CONVENTION),
    ("choice", 2, _CHOICE),
    ("order", 1, _ORDER),
    ("contrast", 1, _CONTRAST),
    ("no_longer", 1, _NO_LONGER),
)
_AGAINST = (("bug_report", -2, _BUG_REPORT), ("on_screen", -2, _ON_SCREEN), ("this_one", -1, _THIS_ONE))
_SAYS_SO_ITSELF = frozenset({"standing", "decided", "absolute", "rule"})

PROCEDURE = Pattern(
    r"«(?:first|step 1)»[^.]*«then»|«then»[^.]*«(?:then|finally)»|^to \w+(?: \w+){0,3}, (?:run|first)»|まず.*(?:次に|その後)"
)
POLICY_TALK = Pattern(
    r"«(?:conventions?|standard(?:i[sz]e|i[sz]ing)?|a rule|the rule|policy|adopt(?:ing)?|from now on|going forward|from here on|project-wide|repo-wide)»",
    rf"«(?:for|across|throughout) (?:this|the(?: whole| entire)?) {_HERE}»|^(?:we (?:should )?)?(?:always|never)»",
    r"今後|統一|ルール|方針|採用|規約|앞으로|통일|규칙|컨벤션|도입|以后|统一|规范|约定|采用",
)
NEXT_STEP = Pattern(
    r"(?:(?:i|we)(?:'ll| will| can| could)? )?(?:also |now |go ahead and )?(?:re-?run|run|fix|commit|push|open|add|create|update|install|show|check|look|start"
    r"|restart|delete|remove|revert|implement|continue|proceed|investigate|try|debug|write|generate|apply|merge|deploy|test|clean|draft|explain|bump|upgrade)»"
)


def found_in(words: str) -> dict[str, int]:
    """The signs in a sentence, by reason code, with their weights."""
    words = without_fillers(words)
    found = {code: weight for code, weight, pattern in _SIGNS if pattern.within(words)}
    if found and names_a_tool(words):
        found["tool"] = 2 if "choice" in found and _PURPOSE.within(words) else 1
    if found and not _SAYS_SO_ITSELF & found.keys():
        found |= {code: weight for code, weight, pattern in _AGAINST if pattern.within(words)}
    return found


def found_above(heading: str) -> dict[str, int]:
    """The signs that a heading lends to each item under it."""
    return {code: weight for code, weight, pattern in _SIGNS[:4] if heading and pattern.within(heading)}
