import pytest
from hypothesis import given
from hypothesis import strategies as st

from carpeos import InvalidInput, Place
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
