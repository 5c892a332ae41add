"""What the person does to memory in the page."""

from datetime import UTC, datetime

import pytest

from tests.viewer.browser.support import choose, expect, press, section, settled, show

pytestmark = pytest.mark.browser


def test_the_queue_is_worked_from_the_keyboard(page, served):
    served.hold("Never log email addresses.", "Always use tabs in Makefiles.", "We decided to use Redis for caching.")
    show(page, served, "review")
    press(page, "j", on="Redis")
    press(page, "x", on="tabs")
    press(page, "e", on="email")
    page.get_by_role("textbox").fill("Logs hold no addresses.")
    page.keyboard.press("Enter")
    press(page, "p", on="Logs hold")
    press(page, "p", on="Redis")
    expect(page.locator("#list")).to_contain_text("Nothing waits for you")
    assert [record.status for record in served.memory.list(status="all")] == ["active", "rejected", "active"]
    page.keyboard.press("4")
    expect(page.locator(".brief")).to_contain_text("Logs hold no addresses.")


def test_a_reversal_shows_its_quote_and_lineage_and_can_be_undone(page, served):
    earlier = served.reverse()
    show(page, served, "timeline")
    expect(page.locator(".row s")).to_have_text(earlier.statement)
    expect(page.locator(".turn mark")).to_have_text("From now on use pnpm instead of npm.")
    expect(page.locator(".lineage .node")).to_have_count(4)
    page.locator(".lineage .node.past").click()
    expect(page.locator("#detail h2")).to_have_text(earlier.statement)
    page.locator(".pair").click()
    press(page, "b", on="pnpm")
    expect(page.locator(".past")).to_have_count(0)
    assert len(served.memory.list()) == 2


def test_a_memory_is_retracted_restored_and_forgotten(page, served):
    record = served.memory.remember("We acquire Quokkazephyr in March.")
    show(page, served)
    page.keyboard.press("/")
    page.keyboard.type("quokk")
    expect(page.locator(".row mark")).to_have_text(["Quokk"])
    page.keyboard.press("Enter")
    press(page, "r", on="Quokkazephyr")
    page.get_by_role("dialog").get_by_role("button", name="Retract").click()
    expect(page.locator("#detail header .status")).to_have_text("Retracted")
    press(page, "u", on="Quokkazephyr")
    expect(page.locator("#detail header .status")).to_have_text("In force")
    press(page, "f", on="Quokkazephyr")
    page.get_by_role("button", name="Erase").click()
    expect(page.get_by_role("dialog")).to_contain_text("Out of reach")
    assert "Quokkazephyr" not in page.content() and served.memory.get(record.id).status == "erased"


def test_a_double_click_acts_once_and_can_be_undone(page, served):
    served.hold("Never log email addresses.", "Always use tabs in Makefiles.")
    show(page, served, "review")
    page.get_by_role("button", name="Promote").click()
    expect(page.get_by_role("status")).to_contain_text("Promoted. “Always use tabs")
    settled(page)
    page.get_by_role("button", name="Promote").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    settled(page)
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("status")).to_contain_text("Undone. “Always use tabs")
    assert [record.status for record in served.memory.list(status="all")] == ["held", "held"]


def test_a_retraction_that_has_left_the_list_is_restored_by_its_key(page, served):
    served.memory.remember("Prices are stored in cents.")
    served.memory.remember("Entries are dated.")
    show(page, served)
    press(page, "r", on="dated")
    page.get_by_role("textbox").press("Enter")
    press(page, "u", on="cents")
    expect(page.get_by_role("status")).to_contain_text("Undone.")
    expect(page.locator(".row")).to_have_count(2)


def test_a_dialog_that_fails_says_why_and_keeps_what_was_typed(page, served):
    record = served.memory.remember("Prices are stored in cents.")
    show(page, served)
    press(page, "e", on="cents")
    page.get_by_role("textbox").fill(typed := "long " * 900)
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("the limit is 4,000")
    expect(page.get_by_role("textbox")).to_have_value(typed)
    page.keyboard.press("Escape")
    press(page, "l", on="cents")
    page.get_by_label("Folder").fill("apps/web")
    page.keyboard.press("Enter")
    expect(section(page, "Where and while")).to_contain_text("Only in apps/web")
    assert served.memory.get(record.id).applies_to.path == "apps/web"


def test_a_raw_turn_is_found_marked_and_kept(page, served):
    filler = "The build log goes on about nothing. " * 40
    served.memory.capture(f"{filler}hm, Quokkazephyr gets the invoices. {filler}")
    show(page, served)
    page.get_by_role("searchbox").fill("kazeph")
    page.get_by_role("button", name="Raw turns").click()
    expect(page.locator(".row mark")).to_be_in_viewport()
    expect(page.locator(".turn mark")).to_have_text("kazeph")
    press(page, "m", on="Quokkazephyr")
    page.get_by_label("Statement").fill("Quokkazephyr gets the invoices.")
    page.keyboard.press("Enter")
    expect(page.locator("#detail h2")).to_have_text("Quokkazephyr gets the invoices.")
    (kept,) = served.memory.list()
    assert "hm, Quokkazephyr" in kept.source.quote


def test_forgetting_says_what_goes_along_what_returns_and_what_stays(page, served):
    served.memory.capture("Always use npm in this repo.", said_at=datetime(2026, 3, 1, tzinfo=UTC))
    served.memory.capture("From now on use pnpm instead of npm. Never log email addresses.")
    served.memory.capture("Why did we use pnpm instead of npm from now on?", session_id="later")
    show(page, served)
    choose(page, "pnpm")
    press(page, "f", on="pnpm")
    expect(section(page, "Erased with it")).to_contain_text("Never log email addresses.")
    expect(section(page, "In force again")).to_contain_text("Always use npm in this repo.")
    expect(section(page, "Not erased")).to_contain_text("Why did we")
