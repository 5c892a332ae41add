import pytest
from hypothesis import given
from hypothesis import strategies as st

from carpeos import InvalidInput, Place, Turn
from carpeos.domain.project import Projects
from carpeos_adapters.git import normalise_remote
from tests.core.talk import said
from tests.support import statements

RULE = "Never commit generated files."
SHOP = Place(path="/a/shop", remote="h/acme/shop", root_commit="c1")


@pytest.mark.parametrize(
    ("other", "same"),
    [
        (Place(path="/b/clone", remote="h/acme/shop"), True),
        (Place(path="/moved", root_commit="c1"), True),
        (Place(path="/a/shop", remote="h/acme/renamed", root_commit="c1"), True),
        (Place(path="/a/shop/api"), True),
        (Place(path="/b/fork", remote="h/other/shop", root_commit="c1"), False),
        (Place(path="/a/shop", remote="h/acme/unrelated", root_commit="c2"), False),
        (Place(path="/b/shop"), False),
        (Place(path="/a/shopping"), False),
    ],
)
def test_which_places_are_one_project(other, same):
    projects = Projects([SHOP, other])
    assert (projects.key_of(SHOP) == projects.key_of(other)) is same


places = st.builds(
    Place,
    path=st.sampled_from(["/a", "/a/b", "/c"]),
    remote=st.sampled_from([None, "h/x", "h/y"]),
    root_commit=st.sampled_from([None, "c1", "c2"]),
)


@given(st.lists(places, max_size=6), st.randoms())
def test_projects_do_not_depend_on_the_order_of_places(seen, random):
    one, other = Projects(seen), Projects(random.sample(seen, len(seen)))
    assert [(one.key_of(each), one.name_of(each)) for each in seen] == [
        (other.key_of(each), other.name_of(each)) for each in seen
    ]


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com/acme/shop.git",
        "https://user:p%40ss@Example.com/Acme/shop/",
        "git@example.com:acme/shop.git",
        "ssh://git@example.com:2222/acme/shop",
        "example.com/acme/shop",
    ],
)
def test_a_remote_is_the_same_however_it_is_spelled(url):
    assert normalise_remote(url) == "example.com/acme/shop"


@pytest.mark.parametrize("url", ["../shop", "/srv/shop.git", "file:///srv/shop", "C:\\code\\shop"])
def test_a_local_remote_names_no_project(url):
    assert normalise_remote(url) is None


def test_a_name_that_two_projects_share_is_refused(memory):
    memory.ingest([said(RULE), said(RULE, on=2, place=Place(path="/x", remote="example.com/other/shop"))])
    assert len(memory.list(project="other/shop")) == 1
    with pytest.raises(InvalidInput, match="other/shop"):
        memory.list(project="shop")


def test_a_repository_keeps_its_memory_when_it_moves_and_gains_a_remote(machine):
    folder = machine.repository("notes")
    machine.open(project=folder).remember(RULE)
    moved = folder.rename(folder.with_name("journal"))
    machine.git(moved, "remote", "add", "origin", "git@example.com:acme/journal.git")
    assert [(each.statement, each.project) for each in machine.open(project=moved).list()] == [(RULE, "acme/journal")]


def test_a_capture_keeps_its_project_and_branch_when_the_worktree_is_gone(machine):
    worktree = machine.root / "code" / "hotfix"
    machine.git(machine.cwd, "worktree", "add", worktree)
    machine.types(RULE, cwd=worktree)
    machine.git(machine.cwd, "worktree", "remove", worktree)
    assert statements(machine.open().list(branch="hotfix", worktree="hotfix")) == [RULE]


def test_a_repository_in_the_users_home_has_only_the_folders_that_it_tracks(machine, monkeypatch):
    monkeypatch.setenv("HOME", str(home := machine.user_home))
    for folder in ("taxes", "game", ".config/editor", ".config/endgame"):
        (home / folder).mkdir(parents=True)
        (home / folder / "notes").write_text("")
    machine.git(home, "init")
    machine.git(home, "add", ".config")
    machine.git(home, "commit", "-m", "Dotfiles")
    machine.open(project=home).remember("Never commit keys.")
    machine.open(project=home / "taxes").remember("Always round down.")
    seen = {name: len(machine.open(project=home / name).list()) for name in ("taxes", "game", ".config/editor")}
    assert seen == {"taxes": 1, "game": 0, ".config/editor": 1}


def test_outside_git_a_folder_shares_memory_with_those_above_and_below_it_and_none_beside_it(machine):
    def memory_in(name):
        (machine.root / name).mkdir(parents=True, exist_ok=True)
        return machine.open(project=machine.root / name)

    memory_in("thesis/figures").remember("Always label the axes.")
    memory_in("thesis").remember("Use Postgres for the results.")
    memory_in("Documents").remember("Never delete scans.")
    assert len(memory_in("thesis").list()) == len(memory_in("thesis/figures/old").list()) == 2
    assert len(memory_in("thesis/chapters").list()) == 1
    assert memory_in("Documents/taxes").list() == []
    memory_in("thesis/figures").remember("Use MySQL for the results.")
    assert "Postgres" not in memory_in("thesis/figures").brief()


@pytest.mark.parametrize(
    ("gone", "branch", "is_the_shops"),
    [
        ("code/shop.worktrees/refunds", "refunds", True),
        ("code/shop-refunds/src", "refunds", True),
        ("code/shop/.claude/worktrees/brisk-otter", None, True),
        ("user/.codex/worktrees/1a2b/shop", None, True),
        ("code/refunds", "refunds", True),
        ("code/shop-admin", "main", False),
        ("code/ledger", "refunds", False),
        ("code/ledger.worktrees/totals", "totals", False),
    ],
)
def test_a_removed_worktree_belongs_to_its_repository(machine, gone, branch, is_the_shops):
    machine.git(machine.cwd, "branch", "refunds")
    memory = machine.open()
    memory.ingest([Turn(text="Never refund twice.", place=Place(path=str(machine.root / gone), branch=branch))])
    assert bool(memory.list()) == is_the_shops


@pytest.mark.parametrize("session", ["s1", "0198c0de-0000-7000-8000-000000000001"])
def test_two_projects_may_have_one_session_id_and_one_rule(memory, session):
    turns = [
        Turn(text="Never deploy on Fridays.", session_id=session, turn_id=name, place=Place(path=f"/code/{name}"))
        for name in ("shop", "blog")
    ]
    assert [memory.ingest([turn]).turns for turn in turns * 2] == [1, 1, 0, 0]
    memory.erase(memory.plan_erasure(project="shop"))
    assert memory.ingest(turns).turns == 0
    assert [len(memory.list(project=f"/code/{name}")) for name in ("shop", "blog")] == [0, 1]


def test_a_yes_in_one_project_approves_nothing_in_another(memory):
    question = "Should we standardise on pnpm for this repo?"
    memory.ingest([Turn(text=question, speaker="assistant", session_id="s1", place=Place(path="/code/shop"))])
    memory.ingest([Turn(text="yes", session_id="s1", place=Place(path="/code/blog"))])
    assert memory.list(all_projects=True) == []
