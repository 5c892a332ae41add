"""Each of these waits for a condition, and none for a time."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
NARROW = {"width": 400, "height": 800}


def show(page, served, view=""):
    page.goto(f"{served.viewer.single_use_url}#{view}")
    expect(page.locator("h1")).to_be_visible()


def settled(page):
    """The list is the one that was asked for, and the last action is over."""
    expect(page.locator("[aria-busy]")).to_have_count(0)


def press(page, key, *, on):
    """Presses a key once a record that says `on` is shown."""
    settled(page)
    expect(page.locator("#detail :is(h2, .turn.cited)").first).to_contain_text(on)
    page.keyboard.press(key)


def choose(page, text):
    settled(page)
    page.locator(".row > .statement", has_text=text).first.click()
    expect(page.locator("#detail h2")).to_contain_text(text)


def section(page, title):
    return page.get_by_role("region", name=title, exact=True)
