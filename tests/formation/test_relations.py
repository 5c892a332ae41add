import pytest
from hypothesis import given
from hypothesis import strategies as st

from carpeos.domain.policies.pair_rules import PairRules
from carpeos_adapters import in_memory
from tests.core.talk import Picks, said


def bearings(*texts):
    """The verdicts on the shortlisted pairs, less `unrelated`."""
    rules = PairRules()
    pairs = [tuple(sorted(pair, key=texts.index)) for pair in rules.shortlist(texts, texts)]
    return [verdict for verdict in rules.compare(pairs) if verdict != "unrelated"]


def remembering(timed):
    """Each text is promoted whole, at its time, in the order given."""
    memory = in_memory()
    for on, text in timed:
        memory.ingest([said(text, on, session_id=f"{on} {text}")])
        memory.form(Picks(sure=(text,)))
    return memory


def statuses(memory):
    return {(each.statement, each.status) for each in memory.list(status="all")}


@pytest.mark.parametrize(
    ("earlier", "later", "relation"),
    [
        ("Use Postgres for carts.", "We're going with PostgreSQL for carts.", "repeats"),
        ("Sessions expire after 60 seconds.", "Sessions expire after one minute.", "repeats"),
        ("Use pnpm.", "Use pnpm, not yarn.", "repeats"),
        ("Use Postgres for carts.", "Use Postgres for carts because refunds need locking.", "resembles"),
        ("Use Postgres for carts.", "Use MySQL for carts.", "contradicts"),
        ("Lines never exceed 80 characters.", "Lines never exceed 100 characters.", "contradicts"),
        ("Never touch src/generated.", "You may edit src/generated from now on.", "contradicts"),
        ("Use the old billing API.", "Use the new billing API.", None),
        ("Copy rows from staging to prod.", "Copy rows to staging from prod.", None),
        ("Billing calls shipping.", "Shipping calls billing.", None),
        ("Use Ruff for formatting.", "Use Ruff for linting.", None),
        ("Shard 1 keeps logs for 7 days.", "From now on shard 2 keeps logs for 9 days.", None),
        ("npm publish happens only in CI.", "Always use pnpm.", None),
        ("BigQuery scans need a partition filter.", "We settled on Postgres, so stop suggesting Mongo.", None),
        ("Never push to main.", "Never push to the main branch.", "repeats"),
        ("Never edit old migrations.", "Never edit migrations.", None),
        ("Always use npm and never commit to main.", "Use pnpm instead of npm.", "unsure"),
        ("Always use npm and never use yarn.", "Use yarn instead of npm.", "contradicts"),
        ("Never use classes.", "I changed my mind, classes are totally fine from now on.", "contradicts"),
        ("Always use Tailwind classes.", "We're dropping Tailwind, use CSS modules from now on.", "contradicts"),
        ("We use MongoDB.", "We're moving the database from MongoDB to Postgres.", "contradicts"),
        ("Always use webpack.", "We finally moved completely from webpack to vite.", "contradicts"),
        ("以后都用 npm。", "以后改用 pnpm，不要再用 npm 了", "contradicts"),
        # A switch that is denied, and a complaint.
        ("Always use pnpm.", "We decided not to switch from pnpm to bun.", None),
        ("Always use pnpm.", "Never replace pnpm with npm.", None),
        ("Always use pnpm.", "Never use npm instead of pnpm.", None),
        ("Always use pnpm.", "You used npm again, never do that.", None),
        ("Never deploy on Fridays.", "We deployed on Friday and it broke, never again.", None),
        ("Plans are written in YAML.", "Plans are being written in TOML instead of YAML, fix the generator.", None),
        # Words that two statements happen to share.
        (
            "We need every column of the export.",
            "Import every column of the export even if we don't read it now.",
            None,
        ),
        ("Show me the plan before any changes are made to the code.", "Show me the plan before code changes.", None),
        ("Build a product not a demo.", "Remember we build a real product now.", None),
        (
            "Read the docs.",
            "Look at the failing job, compare both lockfiles, search the tracker, and don't read docs online again.",
            None,
        ),
        ("Use a dropdown for the menus.", "Give the drop down menus a background.", None),
        ("Never use emojis.", "From now on use emojis not icons.", "contradicts"),
        ("Always publish events to Kafka.", "We're moving from Kafka to RabbitMQ.", "contradicts"),
        (
            "Use semicolons.",
            "No semicolons, single quotes, trailing commas, named exports, short files.",
            "contradicts",
        ),
        # Exceptions.
        ("今後はnpmを使ってください。", "今後、管理画面ではpnpmを使ってください。", None),
        ("Never deploy on Fridays.", "From now on hotfixes can be deployed on Fridays.", None),
        ("Keep logs for 30 days.", "Change of plan: keep audit logs for 7 years.", None),
        ("Always squash merge PRs.", "Don't squash release PRs anymore.", None),
        ("We use React.", "We're moving the marketing site from React to Astro.", None),
        ("Always use Postgres.", "We're moving analytics off Postgres.", None),
        # Mentions.
        ("Always publish to npm from CI.", "From now on use pnpm instead of npm.", None),
        ("Always run npm audit weekly.", "We switched from npm to pnpm.", None),
        ("Always keep Jest coverage above 80%.", "We're switching from Jest to Vitest.", None),
        ("MySQL passwords must come from the vault.", "We're moving from MySQL to Postgres.", None),
        ("Always run pip inside a virtualenv.", "Use uv instead of pip.", None),
        ("If a test fails, tell me.", "Don't tell me, just do it.", None),
    ],
)
def test_how_a_later_statement_bears_on_an_earlier(earlier, later, relation):
    assert bearings(earlier, later) == ([relation] if relation else [])


def test_each_change_of_mind_outdates_the_one_before():
    memory = remembering(enumerate(["Use npm.", "Use yarn.", "Use npm."]))
    assert statuses(memory) == {("Use npm.", "active"), ("Use npm.", "outdated"), ("Use yarn.", "outdated")}


def test_statements_made_at_one_moment_still_conflict():
    one, other = remembering([(1, "Use npm."), (1, "Use yarn.")]).list()
    assert (one.conflicts_with, other.conflicts_with) == ((other.id,), (one.id,))


def test_many_rules_of_one_shape_all_stay():
    assert bearings(*(f"앞으로 서버 {n}번에는 절대 키 {n * 3}번을 두지 마." for n in range(300))) == []


WORDS = """use never stop npm pnpm Postgres MySQL for carts shard 2 30 days from to now instead of , it that change
    pull request at most Zorp over and because 今後 タブ ではなく 말고 不要 keep logs"""
STATEMENTS = [
    *("Use npm.", "Back to npm.", "From now on use pnpm instead of npm.", "Never use npm.", "Use Postgres for carts."),
    *(
        "Carts are moving to MySQL.",
        "Keep logs for 30 days.",
        "Now keep logs for two weeks.",
        "Never bump the version.",
    ),
    *("Always bump the version.", "A PR needs at least 2 approvals.", "Pull requests now need at least 3 approvals."),
    *("Shard 2 uses Redis.", "Shard two uses Valkey now."),
]
statements = st.sampled_from(STATEMENTS) | st.lists(st.sampled_from(WORDS.split()), max_size=8).map(" ".join)


@given(st.lists(statements, min_size=2, max_size=12), st.data())
def test_statuses_are_the_same_in_whatever_order_statements_arrive(texts, data):
    timed = list(enumerate(texts))
    assert statuses(remembering(data.draw(st.permutations(timed)))) == statuses(remembering(timed))


@pytest.mark.parametrize(
    "ban", ["Never use any in TypeScript.", "Never use `as` in TypeScript.", "No any in TypeScript."]
)
def test_a_ban_on_a_keyword_is_no_ban_on_its_language(ban):
    assert PairRules().compare([("Always use TypeScript.", ban)]) == ["unrelated"]
