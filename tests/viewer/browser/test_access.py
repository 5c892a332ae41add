"""By keyboard, in a narrow window, and with enough contrast."""

from pathlib import Path

import pytest

from tests.support import open_zone
from tests.viewer.browser.support import NARROW, choose, expect, press, settled, show

pytestmark = pytest.mark.browser

FLAWS = Path(__file__).with_name("flaws.js").read_text()


def test_typing_a_search_in_a_narrow_window_runs_no_command(page, served):
    record = served.memory.remember("Keep the sql in migrations.")
    page.set_viewport_size(NARROW)
    show(page, served)
    expect(page.locator("#detail h2")).to_be_attached()
    page.keyboard.press("s")
    page.locator(".row").click()
    press(page, "/", on="sql")
    page.keyboard.type("sql")
    expect(page.locator(".row mark")).to_have_text(["sql"])
    assert len(served.memory.trace(record.id).history) == 1


def test_the_picker_and_the_buttons_keep_the_focus(page, served):
    served.memory.remember("Prices are stored in cents.")
    blog = open_zone(served.home, project="blog").memory
    post = blog.remember("Posts are in Markdown.")
    show(page, served)
    picker = page.get_by_label("Project")
    picker.press("ArrowUp")
    expect(page.locator("#detail h2")).to_have_text("Posts are in Markdown.")
    expect(picker).to_be_focused()
    page.keyboard.press("Escape")
    press(page, "Enter", on="Markdown")
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Reword")).to_be_focused()
    page.keyboard.press("Enter")
    page.get_by_role("textbox").fill("Posts are in AsciiDoc.")
    blog.set_private(post.id)
    expect(page.locator("#detail")).to_contain_text("Allow sharing")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Reworded.")
    expect(page.get_by_role("button", name="Reword")).to_be_focused()
    page.get_by_role("button", name="Pin", exact=True).press("Enter")
    expect(page.get_by_role("button", name="Unpin")).to_be_focused()


def test_the_arrows_scroll_the_next_session(page, served):
    served.memory.remember("Prices are stored in cents.")
    page.set_viewport_size({"width": 1200, "height": 260})
    show(page, served, "brief")
    expect(page.locator(".brief")).to_contain_text("cents")
    page.keyboard.press("ArrowDown")
    assert page.locator("#list").evaluate("list => list.scrollTop") > 0


def test_a_narrow_window_has_every_view_its_list_first_and_help(page, served):
    served.reverse()
    page.set_viewport_size(NARROW)
    show(page, served)
    for tab in page.locator("nav button").all():
        expect(tab).to_be_in_viewport(ratio=1)
    choose(page, "pnpm")
    expect(page.locator(".chain .node:visible")).to_have_count(4)
    page.get_by_role("button", name="Back").click()
    page.get_by_role("button", name="Timeline").click()
    expect(page.locator(".row:visible")).to_have_count(2)
    expect(page.locator("#detail")).to_be_hidden()
    page.get_by_role("button", name="Help").click()
    expect(page.get_by_role("dialog")).to_contain_text("Undo")


@pytest.mark.parametrize("is_narrow", [False, True])
def test_all_text_has_enough_contrast_and_fits_in_both_themes(page, story, is_narrow):
    def examine():
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            found = page.evaluate(FLAWS)
            assert found["texts"] > 5 and found["flaws"] == [], scheme

    if is_narrow:
        page.set_viewport_size(NARROW)
    show(page, story)
    views = [("1", "British"), ("2", "Styling"), ("3", "Always use npm"), ("5", "refunds"), ("6", "stripe")]
    for key, text in [*views, ("7", "audit"), ("8", "pnpm")]:
        page.keyboard.press(key)
        settled(page)
        examine()
        choose(page, text)
        examine()
    press(page, "i", on="pnpm")
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    press(page, "f", on="pnpm")
    expect(page.get_by_role("dialog")).to_be_visible()
    examine()
