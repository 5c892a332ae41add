"""The signs that the rules weigh. Four points promote, so a weak sign needs another beside it."""

from collections.abc import Mapping
from functools import lru_cache

from carpeos.domain.policies.text import cues
from carpeos.domain.policies.text.asides import ERRAND, without_fillers
from carpeos.domain.policies.text.cues import OPENING
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.text.tokens import names_a_tool

_HERE = r"(?:repo|repository|project|codebase|code base|monorepo|team|app|company|org)"
_PRACTICE = Pattern(
    rf"{OPENING}we(?: only| all| just| now| generally)? "
    r"(?:use|follow|deploy|release|ship|store|keep|support|target|track|pin|squash|host|indent|require|allow|format"
    r"|lint)»(?! (?:it|this|that|getting|seeing|\w+ing)»)",
    rf"{OPENING}we(?: just| simply)?(?: don'?t| do not| aren'?t| are not|'re not| won'?t| will not) "
    r"(?:use|using|do|allow|support|supporting|deploy|keep|write|commit|store|ship|mock|push|merge|release|accept)»"
    r"(?! (?:it|this|that|the|anything)»)",
    r"«we(?:'re| are) an? [\w-]+ shop»|«we(?:'re| are) an? \w+-only»|«(?:is|are) what we use»"
    r"|«is our (?:standard|default|go-to|preferred|official)»",
    r"«(?:no usamos|usamos|wir (?:verwenden|nutzen|benutzen)|on utilise|nous utilisons|używamy|используем|храним|пишем"
    r"|у нас везде)»",
    r"我们(?:项目|团队)?(?:只|都|不)用|우리(?:는| 팀은?) .{0,40}(?:써|쓴다|사용)|うち(?:は|では).{0,40}使",
)
_OUR_WAY = Pattern(
    r"«we (?:only |all |just |now )?(?:use|write|run|call|name|log|do|test|build|put|work|version|bill|maintain)»"
    r"|«we(?:'re| are) (?:on|keeping|using|building)»",
    r"«is our \w|«our \w+(?: \w+)? (?:is|will be|are)»|«for us»|うち(?:は|の|では)|우리(?:는| 팀)",
)
_GENERIC = (
    r"(?!(?:the|this|that|these|those|it|them|a|an|both|all th\w+|my|your|any(?:thing| other| of)?"
    r"|me|yet|so|to|about|with|i|we|you|there|errors?|results?|changes?|code|need|idea|worries|thanks)»|[@_])"
)
_BAN = Pattern(
    rf"{OPENING}(?:(?:don'?t|do not) (?:use|put|add|commit|log|store|mock|write|hard-?code|import|push|abbreviate"
    r"|leave|swallow|expose|introduce|merge|deploy|rely on|include|mix)|avoid"
    rf"|i (?:really )?don'?t (?:want|like)(?: any)?) {_GENERIC}\S",
    r"(?:^|, )no (?!(?:errors?|results?|changes|worries|thanks|it'?s|this|that'?s)»)(?:[\w.-]+ ){0,2}\w+[^s\W]s"
    r"(?: please| in | on |,|\W*$)",
    r"は(?:使わ|書か|入れ|出さ|残さ|コミットし)ないで|[은는] (?:쓰|사용하|넣|남기)지 ?마",
)
_DUTY = Pattern(
    rf"(?:^|[:;] ){_GENERIC}(?:[\w-]+ ){{0,2}}\w+[^s\W]s "
    r"(?:must|should|shall|have to|need to|can'?t|cannot|may not"
    r"|(?:always |only |never )?(?:go|live|belong|stay|start with|use|expire|require|get))(?:n'?t)?»",
    r"^(?:(?:every|each|all|any) (?:new |our |public )?[\w-]+|everything)(?: [\w-]+){0,3} "
    r"(?:must|shall|needs?|ha(?:s|ve) to|requires?|ships?|comes? with)»",
    rf"(?:^|[:;] ){_GENERIC}(?:[\w-]+ ){{0,2}}\w+[^s\W]s are (?:always |only |all )?"
    r"(?:stored|kept|written|named|prefixed|formatted|rounded|versioned|deployed|signed|squashed|pinned|capped"
    r"|retained)»",
    r"^(?:whenever|every time|each time|any time) (?:you|we) "
    r"(?:add|change|touch|create|write|modify|edit|commit|open|finish|make|update|fix)»",
)
_LETS = Pattern(
    r"«(?:let'?s|we(?:'ll| will|'re going to)) (?:use|go with|stick with) (?-i:[A-Z])[\w.]+(?: [\w.]+)? (?:for|as) "
    r"(?!this|that|now)",
    r"«(?:let'?s|we(?:'ll| will|'re going to)) (?:deploy|host|build|write|run) (?:the|this|our) (?:\w+ ){1,2}"
    r"(?:on|in|with) (?-i:[A-Z])",
    r"^(?:write|keep|store|name|format|indent|prefix|sign|log) (?:all|every) (?!of|the|th[eo]se)(?:\w+ ){1,3}"
    r"(?:in|with|as|under|to)»",
    rf"«(?:let'?s|we(?:'ll| will)) (?:always )?(?:store|keep|put|name|host|deploy|version|treat|require) {_GENERIC}"
    r"(?:everything|all \w+|(?:\w+ )?\w+[^s\W]s) (?:in|on|as|under|out|with)»",
)
_REMINDER = Pattern(
    r"«(?:remember(?: that| to|[:,])|keep in mind|bear in mind|for the (?:last|\w+th|third) time"
    r"|i(?:'ve)? (?:already )?told you|(?:like|as) i said|reminder|how many times|for the record)",
    r"«(?:recuerda|acordate|pamiętaj|denk daran|запомни)»|覚えて|기억해|记住",
)
_CHOICE = Pattern(
    rf"(?:«let'?s|«we(?:'ll| will| should|'re going to| are going to|'re gonna)|«i(?: want|'d like) to|{OPENING})"
    r" ?(?:just |only )?(?:use|go with|go back to|stick (?:with|to)|switch(?: \S+){0,4} to|move(?: \S+){0,4} to"
    r"|migrate(?: \S+){0,4} to|drop|ditch|replace \S+ with)»",
    r"(?<!as )(?<!is )(?<!what )«(?:\w+ it is)(?:\W*$| for| then|,)"
    r"|«(?:will|is going to) (?:use|be (?:built|written|hosted|stored))»|«(?:runs on|stays? (?:on|with))»"
    r"|^(?:the |our )?(?:\w+ ){1,2}(?:uses|lives? in)»",
    r"«(?:usa|usemos|vamos a usar|verwende|utilise|используй)»|を使(?:う|い|って|用)|にします|[을를만] (?:사용|쓰|써)"
    r"|[使采]用|换成",
)
_ORDER = Pattern(
    rf"{OPENING}(?:don'?t|do not|avoid|no|keep|write|store|put|name|indent|format|prefix|pin|sign|reply|answer|respond"
    r"|ask|only|treat|follow)»",
    r"«(?:must|should|shall|ha(?:s|ve) to|needs? to|can'?t|cannot|may not)(?:n'?t)?»"
    r"|«i (?:don'?t |do not )?(?:want|like)»",
    r"«(?:deben?|tienen? que|no quiero|muss|müssen|doit|doivent|должны?)»|ないで|ください|こと[。]?$|지 ?마|해야"
    r"|해 ?줘|必须|不要|不能|只能",
)
_CONVENTION = Pattern(
    r"«(?:is|are|gets?) (?:always |never |only |all )?"
    r"(?:stored|kept|written|named|prefixed|formatted|rounded|versioned|deployed|released|signed|squashed|hashed"
    r"|pinned|capped|limited|retained|indented|encrypted|hosted|managed)»",
    r"«(?:go(?:es)? (?:in|into|under|through|out|via)|lives? (?:in|under|next to)|belongs? in|expires? after|targets?"
    r"|comes? with|ships? with)»",
    r"«(?:limit|timeout|maximum|minimum|max|budget|retention|length|threshold|coverage|default|version|size"
    r"|ttl)»[^,.]{0,30} (?:is|will be|stays at)(?: going to be| now)? \d",
)
_EVERY = Pattern(
    r"(?:^|[,:] |«and )(?:all|every|each|any) (?:new |our |public )?[\w-]+(?: [\w-]+){0,3} "
    r"(?:must|should|shall|needs?|ha(?:s|ve) to|gets?|go(?:es)?|uses?|ships?|comes?|requires?|are|is|in)»",
    r"«(?:everywhere|anywhere|across the (?:board|\w+)|throughout|by default|in general|whenever|every time"
    r"|in all cases|for everything)»",
    r"«(?:for|on|in|to) (?:all|every|any|new) (?!of|the|th[eo]se)\w"
    r"|«(?:before|after) (?:you |every |each |any )(?:commit|push|merg|pr|releas|add|chang|task)"
    r"|«before (?:committing|pushing|merging|adding)",
    r"«(?:siempre|nunca|immer|niemals|toujours|jamais|zawsze|всегда|никогда|везде)»|全て|すべて|全部|모든|전부|所有",
)
_ALWAYS = Pattern(
    r"«always (?:go(?:es)? (?:through|in|via)|lives? in|starts? with|comes? first)»"
    r"|^(?!always)[^,]+, never (?:in |an? |the )?[\w.]+(?: \w+)?\W*$",
    r"«(?:should|will|can|is|are|to) (?:always|never)»"
    r"(?! (?:null|empty|true|false|undefined|\d|the same|showing|\w+ing|called|\w+ed»))",
)
_IN_THIS_PROJECT = Pattern(
    rf"«(?:in|for|on|across|throughout) (?:this|our|the whole|the entire) {_HERE}»|«around here»"
    r"|«(?:project|repo)-wide»",
    rf"(?:^|[:;,] )this {_HERE} (?:uses|is|has|targets|follows|only|must|should|does)»"
    r"|«we (?:\w+ ){0,2}(?:use|do|want)»[^,.]{1,40} here(?:[,.;]|$)",
    r"«(?:en este (?:proyecto|repo)|in diesem (?:projekt|repo)|dans ce (?:projet|dépôt)|neste projeto"
    r"|в (?:этом )?проекте)»",
    r"この(?:プロジェクト|リポジトリ)(?:では|は)|이 ?(?:프로젝트|저장소|레포)(?:에서는?|는)"
    r"|(?:这个|本|我们)(?:项目|仓库)",
)
_HABIT = Pattern(
    rf"{OPENING}(?:stop|quit) (?!(?:the|it|running (?:the|it|this)|working|trying|everything|implementing|thinking"
    rf"|coding|processing)»)\w+ing»|{OPENING}no more \w",
    r"«(?:how many times|i keep telling you|unless i (?:ask|say|tell)|without (?:asking|my \w+))»"
    r"|«ask (?:me )?(?:first|before)»",
    r"«(?:deja de|hör auf|arrête de|хватит)»|勝手に.{0,20}ないで|别再|别每次|그만",
)
_DECLARES = Pattern(
    r"«we(?:'re|'ve| are| have)»|«to \d|[:,] (?:the |our )?(?:\w+ ){1,4}"
    r"(?:is|are|will|go|goes|gets?|ha(?:s|ve)|uses?|runs?|lives?|stays?|should|must|can)»|[:,] (?:we|all|every|no)»"
    r"|[:,] (?:the|our) (?:\w+ ){1,2}\w+s \w"
)
INSTRUCTS = Pattern(r"«must»|^(?:keep|use|write|avoid|only|no|don'?t|do not|i (?:don'?t )?want)»")
_EVERYWHERE = Pattern(r"«(?:everywhere|anywhere|throughout|across the board)»")
_PURPOSE = Pattern(r"«(?:for|as (?:the|our)) \w|«let'?s (?:replace|switch|move|migrate)»")
_CONTRAST = Pattern(
    r"«(?:instead|rather than|never)»|(?:,| and) (?:not|no)»|^(?:use )?\w+ not \w|^only use»|«only\W*$|«only,|ではなく"
    r"|じゃなく|말고|대신|而不是"
)
_LIFTED = Pattern(
    rf"(?:{OPENING}|«(?:we|you) )(?:don'?t|do not|no need to) "
    r"(?!see|have (?:a|the|any)|get|know|need (?:it|th))[^,.]{3,60} any ?more»",
    r"«no longer (?:needs?|ha(?:s|ve) to|uses?|required|allowed|supported|want)»",
)
_NO_LONGER = Pattern(
    r"«(?:anymore|any more|no longer|these days|actually)»|«(?:is|are|it'?s) (?:now|(?:fine|ok|okay|allowed)\W*$)"
    r"|(?<!right )«now(?:[.,!]|$)",
    r"«(?:fine|ok|okay|allowed|you can|you may|feel free)»[^.]{0,50}«now»|もう|이제",
)
_BUG_REPORT = Pattern(
    r"«(?:still|broken?|crash(?:es|ed|ing)?|fail(?:s|ed|ing)|bug|wrong|stuck|freezes|hangs|seems?|looks like|missing"
    r"|getting|got an?)»",
    r"«(?:doesn'?t|does not|isn'?t|not|didn'?t|won'?t) (?:work|load|show|render|appear|open|start|seem)"
    r"|«(?:i|we) (?:see|saw|get|got|noticed?|tried)»",
    r"«(?:i can'?t|i cannot|i don'?t (?:see|know|understand))»|エラーが|固ま|落ち|안 ?나|报错",
)
_ON_SCREEN = Pattern(
    r"«(?:buttons?|modal|dialog|dropdown|sidebar|navbar|header|footer|tooltip|click(?:s|ed|ing)?|hover|scroll"
    r"|screenshot|popup|menu|panel|card|toggle|visible|display(?:ed)?|shown?|tab)»"
)
_THIS_ONE = Pattern(
    rf"«(?:this|these|those)»(?! (?:{_HERE}|days|point|machine|way))"
    r"|«(?:line \d+|there|above|below|the (?:first|second|other|same) )|«that (?:one|file|line|function)»"
    r"|^the (?:function|method|script|page|test|value|result|field|input) "
)

_SIGNS = (
    ("standing", 4, cues.STANDING),
    ("decided", 4, cues.DECIDED),
    ("absolute", 4, cues.ABSOLUTE),
    ("rule", 4, cues.RULE),
    ("preferred", 4, cues.PREFERENCE),
    ("moving", 3, cues.MOVING),
    ("lifted", 3, _LIFTED),
    ("ban", 3, _BAN),
    ("duty", 3, _DUTY),
    ("settling", 4, _LETS),
    ("changed", 3, cues.CHANGED),
    ("habit", 4, _HABIT),
    ("practice", 4, _PRACTICE),
    ("our_way", 2, _OUR_WAY),
    ("every_project", 2, cues.EVERY_PROJECT),
    ("this_project", 2, _IN_THIS_PROJECT),
    ("general", 2, _EVERY),
    ("always", 3, _ALWAYS),
    ("convention", 2, _CONVENTION),
    ("choice", 2, _CHOICE),
    ("order", 1, _ORDER),
    ("contrast", 1, _CONTRAST),
    ("no_longer", 1, _NO_LONGER),
)
_AGAINST = (("bug_report", -2, _BUG_REPORT), ("on_screen", -2, _ON_SCREEN), ("this_one", -1, _THIS_ONE))
_SAYS_SO_ITSELF = frozenset({"standing", "decided", "absolute", "rule"})

PROCEDURE = Pattern(
    r"«(?:first|step 1)»[^.]*«then»|«then»[^.]*«(?:then|finally)»|^to \w+(?: \w+){0,3}, (?:run|first)»"
    r"|まず.*(?:次に|その後)"
)
SWEEPING = Pattern(
    r"«(?:always|never|every|all (?!of|the|th[eo]se|three|four|\d)\w+|by default)»"
    r"|«(?:as|como|als) (?:the |our )?(?:orm|default|standard)»"
)
DELIBERATING = Pattern(
    r"«(?:should|shall|prefer|go with|long[- ]term|architecture|design|scheme|strategy|format|style|structure|default"
    r"|want (?:to use|for|as))»"
)
OF_THE_MOMENT = Pattern(_ON_SCREEN.source, _BUG_REPORT.source, r"«(?:this|these|now|here)»")


def found_in(words: str) -> dict[str, int]:
    """The signs in a sentence, by reason code, with their weights."""
    return dict(_found_in(words))


@lru_cache(maxsize=30_000)  # The rules, retelling and the encoder each weigh the same sentences.
def _found_in(words: str) -> Mapping[str, int]:
    said, words = words, without_fillers(words)
    found = {code: weight for code, weight, pattern in _SIGNS if pattern.within(words)}
    if found and _REMINDER.within(said):
        found["reminder"] = 2
    if ("changed" in found or "moving" in found) and _DECLARES.within(words):
        found["declared"] = 1
    if found and names_a_tool(words):
        found["tool"] = (
            2 if {"choice", "our_way"} & found.keys() and ("contrast" in found or _PURPOSE.within(words)) else 1
        )
    if found and not _SAYS_SO_ITSELF & found.keys():
        found |= {code: weight for code, weight, pattern in _AGAINST if pattern.within(words)}
    return found


def score(found: Mapping[str, int]) -> int:
    """The faintest signs are everywhere, so together they count as one."""
    weights = found.values()
    return sum(weight for weight in weights if weight != 1) + (1 in weights)


def found_alone(words: str) -> dict[str, int]:
    """A turn that is one sweeping instruction, and no task, was typed to lay down a rule."""
    reaches_far = _IN_THIS_PROJECT.within(words) or _EVERYWHERE.within(words)
    return {"alone": 2} if INSTRUCTS.within(words) and reaches_far else {}


def found_above(heading: str) -> dict[str, int]:
    """The signs that a heading lends to each item under it."""
    return {code: weight for code, weight, pattern in _SIGNS[:4] if heading and pattern.within(heading)}


_GENERALISES = Pattern(
    r"«(?:never|only|must|should(?:n'?t)?|wins?|means?|belongs?|instead|prefer\w*|rather|because we|is for)»",
    r"«(?:let'?s (?:not|keep|stick|treat)|we (?:want|don'?t|do not|won'?t)|we(?:'ll| will|'re going| are going))»",
    rf"^(?:use|keep|write|store|put|name|log|sign|return|prefix|ask|match|follow|don'?t|do not|avoid) {_GENERIC}",
    r"^(?:when(?:ever)?|if|before|after) (?:you|we)»",
)
_OUGHT = Pattern(r"(?:we|you|i) (?:should|must|need to|have to) ")
_NEVER = Pattern(r"«never»")
_USE_ONE = Pattern(r"use an? ")


def sounds_like_a_rule(words: str) -> bool:
    """The least that words must show for an agent to make a memory of them: more than a task or a report does."""
    found, plain = found_in(words), without_fillers(words)
    if cues.is_marked_as_lasting(words):
        return True
    if _USE_ONE.opens(plain) and found.keys() <= {"choice", "contrast"}:
        return False
    if score(found) > 2:
        return True
    is_about_one_thing = any(code in found for code, _, _ in _AGAINST) and not _NEVER.within(plain)
    is_a_report = "bug_report" in found or (not found and _BUG_REPORT.within(words))
    if is_about_one_thing or is_a_report or ERRAND.opens(_OUGHT.removed_from(plain)):
        return False
    return score(found) > 1 or _GENERALISES.within(plain)
