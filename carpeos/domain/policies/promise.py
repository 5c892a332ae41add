"""Whether a prompt may hold something that lasts. That decides when a turn is read, and never what is found in it.

The capture hook asks, and has no time to compile the rules. So this goes by words and pairs of words, and says yes
to any language for which it has no cues.
"""

from itertools import pairwise


def _listed(phrases: str) -> frozenset[str]:
    return frozenset(each.replace("_", " ") for each in phrases.split())


_CUES = _listed("""
    always never ever henceforth from_now from_here from_today going_forward moving_forward next_time future_reference
    in_future the_future all_future as_of starting_now starting_today for_good no_exceptions permanently all_times
    anymore no_longer no_more everywhere anywhere throughout globally whenever every_time each_time by_default the_board
    in_general every_project all_projects my_projects all_repos every_repo any_project this_project this_repo
    our_project this_codebase this_team remember reminder in_mind note_for note_to to_memory in_memory
    claude_md agents_md gemini_md global_note told_you i_said many_times
    a_rule the_rule new_rule that_rule our_rule house_rule convention conventions our_policy our_standard off_limits
    of_truth banned forbidden prohibited mandatory not_allowed now_allowed allowed_now allowed_again unless_i
    without_asking ask_me ask_first ask_before decided decision agreed settled settle standardize standardise chose
    opted adopt adopted adopting prefer preference i'd_rather would_rather i_hate stick sticking go_with going_with
    went_with we_use we're_using we_only we_don't we_dont we_do we_keep we_store we_follow we_deploy we_support
    we_target we're_on we're_a we're_an we'll_use will_use let's_use lets_use only_use don't_use dont_use not_use
    stop_using switched switching we_moved we're_moving we_migrated we're_migrating dropping dropped ditch ditching
    of_plan of_plans my_mind our_minds second_thought second_thoughts after_all correction scratch_that scrap_that
    strike_that forget_that forget_what forget_it ignore_that ignore_what ignore_my disregard cancel_that nevermind nvm
    that_back it_back undo_that didn't_mean wrong_window wrong_chat wrong_terminal wrong_tab wrong_project wrong_repo
    wrong_session meant_for for_another must avoid should_not shouldn't do_not don't_want dont_want
    was_for have_moved we've_moved are_moving have_migrated we've_migrated are_migrating we_replaced we've_replaced
""")
_FAINT_CUES = _listed("""
    should shall don't dont stop quit use uses only instead rather actually every switch have_to has_to
    live lives belong belongs stay stays forget ignore scratch rule rules policy allowed freeze until
    you_can you_may we_may feel_free free_to ok_to okay_to fine_to permitted ban restriction lifted lifting
    back_on back_to back_with reverted_to reverting_to returned_to returning_to
""")
"""They count in a short prompt. In a long one they nearly always belong to the task."""
_WITHDRAWALS = _listed("""
    scratch scrach scrap strike retract forget ignore disregard cancel save_that for_you another_window another_chat
    another_terminal another_tab another_project another_repo another_session
""")
"""They count at the opening of a prompt of any length."""
_ANSWERS = _listed("""
    no nope yes yeah yep yup yea ya y sure ok okay k alright fine right perfect great good cool absolutely definitely
    exactly approved deal confirmed lgtm sgtm sounds makes go do let's lets option first second third latter former
    the both
""")
"""How a short prompt opens that agrees to a proposal, or picks from several."""
_ENGLISH = _listed("""
    the this that these those it its it's are were be been and but of for with from into you your my what why how
    where when which who can could would please there now then again still up out have does doesn't did
    fix add run make check create update show commit push continue try read write
""")
_CUES_WITHOUT_SPACES = _listed("""
    今後 これから 以降 次回から 次からは 常に 必ず いつも 毎回 絶対 決して 禁止 統一 ルール 方針 決め 決定 採用 ことに
    ないで 使って 使う 使い 使わ にします でいき で行き でいこ で行こ でお願い ではなく じゃなく やっぱ 移行 切り替え
    覚えて 忘れて 今の さっきの 勝手に プロジェクトで リポジトリで うちは うちで 好き 好み そうし はい
    以后 今后 从现在 往后 永远 绝对 千万 一律 始终 总是 每次 必须 不要用 不要再 不能用 不准 不得 严禁 别再 别用 不再
    统一 规矩 规范 决定 就定 敲定 改用 换成 采用 弃用 只用 都用 不用 而不是 记住 喜欢 偏好 习惯 改主意 有变 算了 不算
    没说 这个项目 本项目 所有项目 同意 就这 就用 就按
    앞으로 부터 항상 반드시 무조건 절대 언제나 매번 금지 통일 규칙 원칙 정책 컨벤션 결정 기로 걸로 가자 하자 지마
    말고 대신 사용 쓰 써 전환 변경 바뀌 기억 선호 싫어 취소 무시 우리 프로젝트 그만 동의 그렇게
""")
_WORDS_OF_AN_ANSWER = _WORDS_OF_AN_OPENING = _CHARACTERS_OF_AN_ANSWER = 6
_WORDS_OF_A_SHORT_PROMPT = 40
_SEPARATORS = {code: " " for code in range(128) if not chr(code).isalnum()} | {ord("'"): "'", ord("’"): "'"}
_LONGEST = 20_000


def is_promising(prompt: str) -> bool:
    if len(prompt) > _LONGEST:
        return True
    words = prompt.lower().translate(_SEPARATORS).split()
    phrases = _phrases(words)
    if phrases & _CUES or _phrases(words[:_WORDS_OF_AN_OPENING]) & _WITHDRAWALS:
        return True
    if len(words) <= _WORDS_OF_A_SHORT_PROMPT and (", not " in prompt or phrases & _FAINT_CUES):
        return True
    if letters := {each for each in set(prompt) if each.isalpha() and not each.isascii()}:
        joined = "".join(words)
        has_cue = any(cue in joined for cue in _CUES_WITHOUT_SPACES)
        return has_cue or len(joined) <= _CHARACTERS_OF_AN_ANSWER or not all(map(_is_east_asian, letters))
    return _ENGLISH.isdisjoint(words) or (len(words) <= _WORDS_OF_AN_ANSWER and words[0] in _ANSWERS)


def _phrases(words: list[str]) -> set[str]:
    return {*words, *map(" ".join, pairwise(words))}


def _is_east_asian(letter: str) -> bool:
    return "\u3000" <= letter <= "\ud7af" or "\uff00" <= letter <= "\uffef"
