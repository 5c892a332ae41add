"""What the page says of each kind of record."""

from datetime import UTC, datetime

import pytest

from carpeos.domain.tool_record import Command
from tests.viewer.browser.support import choose, expect, press, section, show
from tests.viewer.story import ASKED, work

pytestmark = pytest.mark.browser

MARKUP = '<img src="/static/x" onerror="document.title=1"><script>document.title=2</script> & `<b>bold</b>`'


def test_markup_in_a_memory_is_text_everywhere(page, served):
    served.memory.remember(MARKUP)
    show(page, served)
    for place in (".row", "#detail h2", ".turn mark", ".lineage .node >> nth=0"):
        expect(page.locator(place)).to_contain_text("<script>document.title=2</script>")
    press(page, "f", on="<img")
    expect(page.locator("dialog")).to_contain_text("<script>")
    assert page.locator("body script, main img, #detail img, dialog img, code b").count() == 0
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("searchbox").fill("<script>(")
    page.get_by_role("searchbox").fill("<script")
    expect(page.locator(".row mark")).to_have_text(["<script"])
    assert page.title() == "CarpeOS"


def test_markup_in_a_session_and_its_tools_is_text_too(page, served):
    steps = [
        ("human", f"Fix the page that shows {MARKUP}"),
        ("tool", Command("pytest", True, f"TypeError: {MARKUP}")),
        ("assistant", f"Remaining: {MARKUP}"),
    ]
    served.memory.ingest(work(steps, datetime(2026, 3, 19, tzinfo=UTC)))
    show(page, served, "sessions")
    for place in (".row", "#detail h2", ".unverified", "details"):
        expect(page.locator(place)).to_contain_text('<img src="/static/x"')
    assert page.locator("body script, main img, #detail img").count() == 0


def test_a_memory_names_its_writer_and_leads_to_its_session_and_back(page, story):
    show(page, story)
    expect(page.locator(".row", has_text="audit").locator(".tag")).to_contain_text(["until 2099-04-0", "pinned"])
    expect(page.locator(".row", has_text="PascalCase").locator(".tag")).to_have_text("only in apps/web")
    choose(page, "Swiper")
    expect(page.locator("#detail .caveat")).to_contain_text("A model worded this from the quote Also page the gallery")
    expect(page.locator("#session")).to_contain_text(ASKED)
    press(page, "o", on="Swiper")
    for words in ("Unverified", "Write the webhook"):
        expect(section(page, "Where it stopped")).to_contain_text(words)
    expect(section(page, "Kept from it")).to_contain_text("Swiper")
    expect(page.locator('.turn:not([data-speaker="human"]) .status')).to_have_text(["Unverified"] * 5)
    expect(page.locator('.turn[data-speaker="human"] .status')).to_have_count(0)
    page.keyboard.press("Escape")
    expect(page.locator("#detail h2")).to_contain_text("Swiper")
    choose(page, "pnpm")
    page.get_by_role("button", name="Show 3 later turns").click()
    expect(page.locator(".turn")).to_have_count(6)


def test_drafts_lessons_the_guard_and_the_check_each_say_what_they_are(page, story):
    show(page, story, "review")
    expect(page.locator(".byline")).to_contain_text("Proposed by an agent, quoting you")
    expect(page.locator("#detail .caveat")).to_contain_text("unverified")
    page.keyboard.press("6")
    expect(page.locator(".row")).to_contain_text(["Unverified"])
    expect(page.locator(".byline")).to_contain_text("From the assistant")
    press(page, "r", on="uv add stripe")
    page.get_by_role("textbox").press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Retracted.")
    assert story.memory.list(kind="lesson") == []
    page.keyboard.press("7")
    expect(section(page, "Guard")).to_contain_text("It has stopped 1 call")
    page.keyboard.press("8")
    expect(section(page, "What the check found")).to_contain_text("CLAUDE.md:3 says otherwise")
