"""What common words do in a statement. Entries are separated by spaces; `_` joins the words of a phrase."""

from typing import Literal

Role = Literal[
    "word",  # says what the statement is about
    "choice",  # a member of a family of rivals
    "number",
    "verb",  # a verb too common to say what the statement is about
    "filler",
    "shade",  # says little, but two statements with different shades are not the same
    "noun",  # a noun as general as "service": the word before it says which one
    "pronoun",
    "negation",
    "stop",  # a negation that is also a change
    "permit",
    "place",  # what follows says where the statement applies
    "order",
    "rejects_next",
    "rejects_last",
    "beats",  # rejects what follows only among choices: "tabs over spaces", but "refunds over 500"
    "from",
    "to",
    "reason",  # the rest of the clause only explains
    "explains",  # the clause so far only explained
    "standing",
    "change",
    "switch",  # a change that says that something is replaced
    "shift",  # a switch only when it says to or from what: "move" in "move it to S3"
    "replace",  # a switch whose object is the old choice
    "and",
    "break",
]

WORDS: dict[Role, str] = {
    "filler": """a an the this these those i i'm i've i'd i'll we we're we've we'll we'd you you're u our my your us
        me is are am was were be been being do does did done have has had will would shall should must need needs
        needed want like prefer preference please pls let let's lets just also always all every each any some very
        really ever too here there use using go going gonna get make sure decide decided decision agree agreed choose
        chose chosen pick settle stick adopt standardise standardize rule convention policy standard remember note ok
        okay yes so well as at by about what said say told earlier still exclusively strictly directly straight
        everything everywhere anything anywhere thing stuff way mind don't_forget never_forget no_exceptions
        no_matter_what like_i_said bother worry longer per off_of than rather which who its their they or ones both
        good best better time_to set_to stay remain live belong come happen take give given base based handle manage
        try got means enough between talk confirm clear repeat mention wrong keep_in_mind going_with go_with on_board
        whole entire kind sort either en este proyecto dans ce projet diesem projekt el la los las de del que un una
        es siempre usa usar usamos vamos der die das wir uns haben entschieden ab immer verwenden nutzen le les des du
        je veux tu nous toujours utiliser мы всегда используем""",
    "shade": """old previous new other own plain only add include write=written build=built rewrite implement support
        enable=turn_on require=required=mandatory up out default""",
    "verb": "store=keep=save=put=persist=hold=retain=kept=retention run=execute call=name return",
    "noun": "service module project repo repository codebase code app application system library lib tool team layer",
    "pronoun": "it it's that that's them",
    "negation": """not no never don't dont doesn't doesnt isn't aren't won't can't cannot cant shouldn't mustn't
        needn't nobody nothing none avoid ban banned forbid forbidden prohibited disallowed off_limits skip omit
        without unless until optional unnecessary disable turn_off hate dislike leave_out against ruled_out nunca
        jamás sin nicht nie niemals kein keine ohne jamais sans não не никогда нельзя без""",
    "stop": """stop quit no_longer no_more drop ditch abandon forget scrap retire deprecate remove get_rid_of
        done_with give_up gave_up phase_out rip_out is_out is_gone are_gone is_dead off_the_table lift too_slow
        too_expensive too_heavy too_complex too_flaky overkill was_a_mistake ya_no""",
    "permit": """fine allowed allow permitted acceptable is_ok are_ok is_okay are_okay it's_ok it's_okay can may
        feel_free go_ahead welcome""",
    "place": "for of in on inside within under across throughout during when whenever if via through para für pour",
    "order": "before=prior_to after",
    "rejects_next": """instead_of rather_than in_place_of away_from replaces en_vez_de en_lugar_de statt
        anstatt au_lieu_de вместо""",
    "beats": "over off",
    "from": "from",
    "to": "out_for to into onto with in_favour_of in_favor_of",
    "reason": "because since cause cuz bc so_that now_that as_it given_that even_if even_though porque weil",
    "standing": """a_partir_de_ahora de_ahora_en_adelante ab_jetzt ab_sofort désormais dorénavant отныне from_now_on
        from_now going_forward moving_forward from_here_on from_here_on_out from_here henceforth from_today
        starting_today starting_now in_future in_the_future from_this_point_on as_of_today""",
    "change": "now anymore any_more actually again after_all these_days correction turns_out relax ahora jetzt теперь",
    "switch": """instead go_back back_to change_of_plan changed_my_mind changed_our_minds change_of_heart scratch_that
        scrap_that forget_that second_thought new_plan reconsidered i_was_wrong come_around take_that_back
        take_it_back never_mind reverse reversing""",
    "shift": """switch move migrate change rename revert update raise lower bump increase decrease reduce extend
        shorten upgrade cut split convert""",
    "replace": "replace swap swap_out",
    "and": "and plus",
    "break": "but then however though although while whereas",
}

SYNONYMS = """database=db production=prod development=dev configuration=config dependency=dep=deps
    documentation=docs=doc pr=pull_request=merge_request message=msg environment=env authentication=auth
    max=maximum=at_most=limit=cap=capped=up_to=no_more_than=ceiling=exceed min=minimum=at_least=threshold=floor
    expire=expiry=expiration=lifetime=ttl=last=valid timeout=time_out=times_out length=long character=char=column=col
    reply=answer=respond=response release=ship frontend=front_end=front-end backend=back_end=back-end
    e2e=end-to-end=end_to_end function=func=method variable=var approval=approve=reviewer=review retry=attempt
    directory=folder=dir lint=linter format=formatter bundle=bundler edit=touch=modify
    type_hint=type_annotation write_to force_push=force-push manually=by_hand mock=stub=fake photo=image=picture
    dropdown=drop_down drag_and_drop"""

NUMBERS = """zero=0 one=1 single=1 once=1 two=2 twice=2 three=3 four=4 five=5 six=6 seven=7 eight=8 nine=9 ten=10
    eleven=11 twelve=12 fifteen=15 twenty=20 thirty=30 forty=40 fifty=50 sixty=60 ninety=90"""

# Japanese, Korean and Chinese are not divided into words, so these are regular expressions. The first match wins.
UNSPACED: dict[Role, str] = {
    "reason": r"因为|なぜなら|왜냐하면",
    "standing": (
        r"今後|これから|以降|次回から|앞으로\w*|이제부터\w*|지금부터\w*|다음부터\w*|以后|今后|从现在(?:开始|起)|往后"
    ),
    "rejects_last": (
        r"ではなくて?|じゃなくて?|でなく|の代わりに|をやめて|はやめて(?=[、\w])(?!く)|말고|대신\w*|아니라|보다는?"
    ),
    "rejects_next": r"而不是|而非|代替|取代|替代",
    "switch": (
        r"方針変更|方針転換|変更|変え|移行|切り替え|乗り換え|戻[すし]|撤回|변경\w*|바[꾸꿔꿀꿨뀌]\w*|전환\w*"
        r"|옮[기겨길]\w*|갈아\w*|改[用成为回到]|换[成用回到]|迁移到|切换到|改主意"
    ),
    "change": r"やっぱり?|やはり|もう|이제\w*|역시|다시|现在|还是|调整|改",
    "stop": r"やめ|廃止|그만\w*|중단\w*|폐기\w*|不再|不要再|别再|放弃|弃用|停止|取消",
    "filler": (
        r"なければな[らり](?:ない|ません)|ないと(?:いけない|だめ|ダメ)|使用|利用|使|必ず|常に|絶対|全[て部]|統一|採用"
        r"|決[定め]|方針|お願い|書|行|場合|一律|"
        r"作为|所有|全部|必须|一定|总是|始终|永远|统一|决定|我们|采用|应该|需要|一直|记住"
        r"|[在的了吧都要用请就也我你是把做写来一个上里中将得]|"
        r"(?:항상|반드시|절대|무조건|모든|모두|전부|우리|사용|작성|결정|통일|쓰|써|쓴|쓸|씁|하[자기고지는세]|해|했|합니"
        r"|한다|주세|줘|가[자기]|걸로|것)[가-힣]*|(?:꼭|이|더|건|거|게)(?![가-힣])"
    ),
    "permit": (
        r"(?<=[てで])も?(?:いい|良い|よい|構わない|構いません|かまわない|かまいません|大丈夫|OK)|許可|可以|允许"
        r"|괜찮\w*|허용\w*|(?<=도 )(?:돼|된다|됩니)\w*"
    ),
    "negation": r"ない|なく|ません|禁止|不要|ダメ|だめ|なし|不用|不能|不准|不许|严禁|无需|不|(?<![区分级类特识性])别|"
    r"(?:않|금지|없|말아|말자|말 ?것|마세|마라|마십|안[돼된됩])[가-힣]*|(?:안|못|마)(?![가-힣])",
    "explains": r"ので|때문에|[가-힣]*니까",
    "noun": (
        r"サービス|プロジェクト|リポジトリ|モジュール|コード|(?:서비스|프로젝트|모듈|코드|저장소|레포)[가-힣]*|服务"
        r"|项目|模块|代码|仓库|では(?!な)"
    ),
    "verb": r"保存|保持|保管|保留|存储|(?:저장|보관)[가-힣]*",
    "from": r"从",
}
