"""Phrases by which people mark that something is meant to last."""

from carpeos.domain.policies.text.patterns import Pattern

# Where an order can begin: the start of a clause, past the small words that people put first.
OPENING = (
    r"(?:^|[,;:—] ?| - |«(?:and|but|so|please|pls|just|also|btw|fyi|ok|okay"
    r"|remember to|make sure(?: to| you)?|can you|could you) )"
)

STANDING = Pattern(
    r"«(?:from (?:now|here|today|this point) (?:on(?:wards?)?|forward)|(?:going|moving) forwards?|henceforth|from now"
    r"|from today)»",
    r"«(?:for future reference|(?:starting|as of) (?:now|today)|as a (?:general )?rule|rule of thumb|no exceptions"
    r"|for good)»|, permanently|«for all future",
    r"(?:^|, )(?:in (?:the )?future|next time)»|«(?:in future|ever again|never again|at all times"
    r"|under (?:no|any) circumstances)»",
    r"«(?:de ahora en (?:m[aá]s|adelante)|a partir de (?:ahora|hoy|agora)|de agora em diante|nunca m[aá]s"
    r"|d'ora in poi)»",
    r"«(?:ab (?:jetzt|sofort|heute)|von nun an|in zukunft|künftig|désormais|dorénavant|à partir de maintenant"
    r"|à l'avenir)»",
    r"«(?:od teraz|voortaan|отныне|впредь|с этого момента|в дальнейшем)»",
    r"今後|これからは|以降は|次回から|次からは|앞으로|이제부터|지금부터|다음부터|(?:^|[，, 我们你])以后|今后"
    r"|以后[都改用不要别请一]"
    r"|从现在(?:开始|起)|往后",
)
DECIDED = Pattern(
    r"«(?:we|team|it|that|i(?!\S* decided to (?!use|go with|switch|keep|drop|move|make|store|name|stick|adopt|host"
    r"|standard)))(?:'ve| have| has| was|'s been| has been|'s)?(?: all| finally| already| just| now)? "
    r"(?:decided|agreed(?! with)|settled on|standardi[sz]ed? on|opted|ruled out|landed on|committed to)»",
    r"«we(?:'ve| have)? (?:chose|chosen|picked(?! up)|adopted|went with)»"
    r"|(?:^|«final |«the |«our )decision(?: is|:| made)|^decided:",
    r"«(?:we(?:'re| are|'ll| will)|i(?:'m| am)) (?:go(?:ing)? with|stick(?:ing)? (?:with|to)|standardi[sz](?:e|ing)"
    r"|adopt(?:ing)?|staying (?:on|with))»",
    r"«(?:let'?s (?:standardi[sz]e|settle on|agree (?:that|on|to)|commit to|adopt)|that'?s final|it'?s settled"
    r"|final answer|off the table)»",
    r"«(?:the|our) (?:decision|verdict|final call|consensus) (?:is|was)»"
    r"|«we(?:'ve| have)? made (?:a|the|our) (?:decision|call)»",
    r"«(?:decidimos|hemos decidido|nos quedamos con|acordamos|(?:uns|haben) (?:\S+ ){0,6}(?:entschieden|beschlossen)"
    r"|(?:a|avons) (?:décidé|choisi)|on part sur)»",
    r"«(?:abbiamo deciso|zdecydowaliśmy|решили|договорились)»",
    r"ことに(?:し(?:ます|た|ました|よう)|する|なっ|決)|に決め|に決定|(?<!ま)で[い行](?:きます|く|こう|きましょう)"
    r"|を採用"
    r"|方針(?:です|に)|運用に",
    r"기로 (?:했|결정|하자|함|합)|로 (?:결정|정했|확정|가자|간다|갑니다)|걸로 (?:하자|했)|(?:我们?|已经?|最终)决定"
    r"|决定(?:用|使用|采用|了|把|不|改|以)|就定|定下来|敲定|确定(?:用|使用|采用)",
)
CHANGED = Pattern(
    r"«(?:change of (?:plans?|heart)|changed (?:my|our) minds?|new (?:plan|rule|policy|decision)(?=[:,])"
    r"|on second thoughts?)»|«after all\W*$|^(?:update|correction|revised):",
    r"«(?:(?:scratch|scrap) that|(?:forget|ignore) what i (?:said|told)|i take (?:that|it) back"
    r"|(?:i|we)(?:'ve| have)? (?:reconsidered|reversed))»",
    r"«cambio de planes|«planänderung|«changement de plan|方針(?:変更|転換)"
    r"|やっぱり.{0,40}(?:にし|に変|を使|でい|に戻)|계획 변경|생각이 바뀌|改主意|计划有变",
)
MOVING = Pattern(
    r"«(?:we|i)(?:'re|'m|'ve| are| am| have|'ll| will)?(?: now| finally| officially)? "
    r"(?:switch(?:ed|ing)|mov(?:ed|ing)|migrat(?:ed|ing)"
    r"|go(?:ing)? back|went back|revert(?:ed|ing))»[^,.;]{0,60}«(?:to|off|from|away)»",
    r"«we(?:'re|'ve| are| have)? (?:dropp(?:ed|ing)|ditch(?:ed|ing)|replac(?:ed|ing)|swapp(?:ed|ing)|retir(?:ed|ing)"
    r"|abandon(?:ed|ing)"
    r"|deprecat(?:ed|ing)"
    r"|phasing out|gave up on|giving up on|done with|stopped|no longer|getting rid of)»",
    r"«we(?:'re|'ve| are| have)? (?:rais|lower|bump|increas|reduc|chang|renam|extend|shorten|cutt?)(?:ed|ing)? "
    r"(?:the|our)»[^,.;]{1,50} to»",
    r"«ya no (?:usamos|vamos)|«отказались|«переходим на|«wir (?:wechseln|steigen)|«on passe (?:à|sur)",
    r"に(?:移行|切り替え|乗り換え)(?:ます|る|します|する|しました|た)|로 (?:전환|옮기|갈아|바꾸기로|바꿨)|改用"
    r"|不再(?:使用|用|支持)|弃用",
)
_NOT_AN_ORDER = (
    r"(?!\w+(?:[^se\W]s|[^e]ed|[^s]es)»"
    r"|(?:mind|read (?:in|by)|knew|thought|felt|happy|glad|seen|been"
    r"|heard|got|had|the|an?|on|in|at|null|true|false|empty|\d)»)"
)
ABSOLUTE = Pattern(
    rf"{OPENING}(?:always|never(?:,? ever)?|only ever|(?:don'?t|do not)(?: you)? ever) {_NOT_AN_ORDER}\w",
    r"«we(?:'ll| will| should| must)? (?:always|never|only ever|don'?t ever|do not ever) "
    r"(?!(?:get|got|see|saw|had|did|seem|end|hit|wrote|made|ran|found|receive|reach|hear|lose|forget|forgot|said"
    r"|\w+[^e]ed)»)\w",
    r"«(?:must|shall|you should|you are to|that you|want you to|has to|have to) (?:always|never)»"
    r"|«i (?:always|never) (?:want|prefer|like)»",
    r"«(?:don'?t|dont|do not|can'?t|no)»[^,.;]{3,70} ever(?:[.!,]|$)|(?:^|, )(?:always|(?:not )?ever)\W*$"
    r"|«you(?:'re| are) (?:not|never) (?:allowed|permitted) to»|«i don'?t ever want",
    rf"{OPENING}(?:siempre|nunca|jam[aá]s|sempre) (?:us[aáe]|utili[zc]|escrib|ejecut|corr[eé]|hag|hac[eé]|haz|sub[ai]"
    r"|pon|agreg|inclu|toqu|guard|respond|fa[çz])",
    rf"{OPENING}(?:us[ae]|scrivi|escreva|escribe|utiliza|responde|rispondi) (?:sempre|siempre)»|«non \w+re mai»",
    r"«(?:verwende|benutze|nutze|schreibe?|mach|führe|committe|bitte|wir \w+)»[^,.]{0,40}«(?:immer|nie|niemals|stets)»"
    r"|^(?:immer|niemals) .*en\W*$",
    r"«(?:utilise[zr]?|écri[st]|écrivez|fais|lance[z]?|mets|il faut|on \w+) (?:toujours|jamais)»"
    r"|«(?:ne |n')\w+ jamais»|^toujours \w+er»",
    r"«(?:всегда|никогда не) \w+(?:й|йте|и|ите|ь|ем|им)»|«(?:zawsze|nigdy nie) \w+(?:aj|uj|isz|ij)»",
    r"(?<!と)(?<!と、)(?:常に|必ず|いつも|毎回|絶対に?|(?<!解)決して)"
    r"(?!.{0,6}(?:失敗|エラー|落ち|固ま|クラッシュ)).{0,40}"
    r"(?:ください|下さい|こと|ないで|して|使って|書いて|ように|します|する|使う|禁止)[。！ね\s]*$",
    r"(?:항상|반드시|무조건|절대로?|언제나|매번)(?!.{0,6}(?:실패|에러|오류|멈|느려)).{0,60}"
    r"(?:줘|주세요|세요|해|[지] ?마|말 ?것|[할쓸] ?것|안 ?돼|안 ?된다|한다|합니다|하자|써|마라)요?[.!\s]*$",
    r"(?:永远|绝对|千万|一律)(?:不要|别|不能|不准)|一律|[前后时]都?(?:一定|必须)要?|始终(?:使用|用|保持)"
    r"|总是(?:使用|用|要)|每次.{0,20}都(?:要|必须)|(?:所有|全部|任何).{0,20}(?:必须|都要|不得|不能|不准)",
)
RULE = Pattern(
    r"«(?:our|my|house|team|ground|hard|new|permanent|project|repo|general|golden|company|standing|global) (?:\w+ )?"
    r"(?:rules?|conventions?|policy|standard)»(?: here)?(?::| is| are)"
    r"|«(?:the|one) (?:rule|convention|policy|standard) (?:here |in this \w+ )?is»",
    r"(?:^(?:the )?|«(?:one|two|three|four|few|some) )(?:(?:quick|simple|important|more|basic|coding) )?"
    r"(?:rules?|conventions?|policy)"
    r"(?: here| (?:for|in|of) (?:this|the|our) \w+| to \w+)?(?::| is that»)",
    r"«(?:is|that'?s|it'?s) (?:the |our |a |company |team )(?:\w+ )?(?:rule|convention|policy|contract)"
    r"(?: here| in»| that»|\W*$)|«we have an? (?:[\w-]+ ){1,2}(?:rule|policy|convention)»"
    r"|«make (?:it|this|that) a (?:rule|habit)",
    r"«(?:(?:is|are|that'?s|it'?s) (?:strictly |now )?"
    r"(?:banned|forbidden|prohibited|off[- ]limits|mandatory|non-negotiable|a no(?:-go)?)|hard requirement"
    r"|how we (?:work|do things))»",
    r"«(?:(?:is|are) (?:the|our) (?:single |only )?source of truth|by convention|(?:est[aá]n? )?prohibid[oa]s?"
    r"|verboten|interdite?s?|запрещ[её]н[аыо]?|es la convenci[oó]n)»",
    r"禁止(?:です|で|[。、]|$)|[でに]統一|決まり|がルール|ルールです|원칙|규칙(?:이야|임|입니다)|정책이|컨벤션이|통일"
    r"|금지(?:야|입니다|[.,]|$)|统一(?:用|使用|是|采用|按|放)|规矩|严禁|禁止(?:使用|用|直接)",
)
PREFERENCE = Pattern(
    r"«(?:i|we)(?: really| much| generally| strongly| personally| always| usually)? "
    r"(?:prefer|can'?t stand|hate|dislike)»(?! (?:the|this|that|it(?! when)|your|option|how|to see)»)",
    r"«i(?:'d| would) (?:always |much )?rather (?:you|have|we|it)»[^.]{1,80}«than»",
    rf"«my preference»|{OPENING}(?:prefer|favou?r) [^,.]{{1,50}} (?:over|to)»",
    r"«(?:prefiero|prefiro|preferisco|je préfère|ich bevorzuge|предпочитаю|wolę)»(?! (?:el|la|le|o|den|die|das) )",
    r"(?<!のほう)(?<!の方)が好[きみ]|선호|싫어해|我(?:更|比较)?(?:喜欢|偏好|习惯)用",
)
EVERY_PROJECT = Pattern(
    r"«(?:all|any|every|each)(?: one)?(?: of)?(?: my| our)?(?: other| future| new)? "
    r"(?:projects?|repos?|repositor(?:y|ies)|codebases?)»"
    r"(?! (?:in|under|inside|within|of) (?:this|the)| (?:files?|settings?|pages?|names?|cards?|folders?|must|should"
    r"|has|have|needs?))",
    r"«(?:across (?:my |our )?(?:projects|repos)|(?:whatever|whichever|no matter (?:what|which|the)"
    r"|regardless of(?: the)?) (?:the )?(?:project|repo|codebase))»",
    r"«(?:not (?:just|only) (?:in |for )?this (?:project|repo)|everywhere i work"
    r"|(?:all|anything) (?:of )?(?:my work|i work on)|global (?:rule|preference))»",
    r"«(?:todos (?:mis|los|os meus) pro[yj]e[c]?tos|allen (?:meinen )?projekten|tous (?:mes|les) projets"
    r"|во всех (?:моих )?проектах)»",
    r"(?:どの|全ての|すべての|全)(?:プロジェクト|リポジトリ)|(?:모든|어떤|어느) ?(?:프로젝트|저장소|레포)"
    r"|(?:所有|任何|全部|每个|哪个)的?(?:项目|仓库)(?:[里中都，]|$)",
)
NEGATION = Pattern(
    r"«(?:no|not|never|none|nothing|nobody|cannot|avoid|stop|without|banned|forbidden|prohibited|off[- ]limits"
    r"|\w+n't|(?:do|does|did|is|are|was|were|wo|could|should|would|must|need|has|have|had|ai)nt)»",
    r"«(?:cant|nunca|jam[aá]s|nicht|nie|niemals|keine?n?|jamais|pas|não|не|никогда|нельзя)»",
    r"ない|ません|禁止|ダメ|지 ?마|말 ?것|금지|않|안 ?[돼된]|不|别|严禁",
)

_LASTING = (STANDING, DECIDED, CHANGED, MOVING, ABSOLUTE, RULE, PREFERENCE)


def is_marked_as_lasting(words: str) -> bool:
    return any(cue.within(words) for cue in _LASTING)
