"""How the page is reached, and how it stays up to date."""

import subprocess

import pytest

from carpeos_adapters.home.settings import Settings
from tests.support import PROGRAM, open_zone
from tests.viewer.browser.support import expect, press, settled, show

pytestmark = pytest.mark.browser


def test_an_empty_home_says_what_to_do_and_fills_by_itself(page, served):
    show(page, served)
    expect(page.locator("#list")).to_contain_text("carpeos import")
    served.memory.remember("Prices are stored in cents.")
    expect(page.locator("#detail h2")).to_have_text("Prices are stored in cents.")


def test_a_wrong_token_and_a_foreign_host_get_no_page(page, served):
    served.memory.remember("Prices are stored in cents.")
    for url in (f"{served.viewer.url}x", served.viewer.url.replace("127.0.0.1", "rebound.test")):
        assert page.goto(url).status == 403
        assert "cents" not in page.content()


def test_the_page_says_when_the_server_has_stopped(page, served):
    show(page, served)
    served.stop()
    expect(page.get_by_role("alert")).to_contain_text("has stopped")


def test_many_tabs_stay_live_also_when_the_first_is_closed(page, served):
    show(page, served)
    tabs = [page.context.new_page() for _ in range(6)]
    for tab in tabs:
        tab.goto(served.viewer.url)
        expect(tab.locator("#list")).to_contain_text("Nothing is remembered yet")
    page.close()
    served.memory.remember("Prices are stored in cents.")
    for tab in tabs:
        expect(tab.locator("#detail h2")).to_have_text("Prices are stored in cents.")
    served.stop()
    for tab in tabs:
        expect(tab.get_by_role("alert")).to_contain_text("has stopped")


def test_the_next_session_follows_a_pause(page, served):
    served.memory.remember("Prices are stored in cents.")
    show(page, served, "brief")
    expect(page.locator(".brief")).to_contain_text("cents")
    Settings(served.home).set_paused(True)
    expect(page.locator("#list")).to_contain_text("CarpeOS is paused")


def test_the_browser_is_started_with_a_ticket_that_works_once(page, machine, tmp_path):
    machine.open().remember("Prices are stored in cents.")
    (browser := tmp_path / "browser").write_text('#!/bin/sh\necho "started $1"\n')
    browser.chmod(0o700)
    options = {"env": machine.env | {"BROWSER": str(browser)}, "cwd": machine.cwd, "stdout": subprocess.PIPE}
    with subprocess.Popen([PROGRAM, "ui"], text=True, **options) as ui:
        try:
            address = next(line.split()[1] for line in ui.stdout if line.startswith("started "))
            page.goto(address)
            expect(page.locator("#detail h2")).to_have_text("Prices are stored in cents.")
            assert page.url.partition("token=")[2].partition("#")[0] not in address
            page.reload()
            expect(page.locator("#detail h2")).to_have_text("Prices are stored in cents.")
            assert page.goto(address).status == 403
        finally:
            ui.kill()


def test_it_starts_on_all_projects_and_a_reload_keeps_the_choice(page, served):
    open_zone(served.home, project="blog").memory.remember("Answer in British English.", scope="personal")
    open_zone(served.home, project="quokka").memory.remember("Entries are dated.")
    show(page, served, "timeline")
    expect(page.locator("#project option:checked")).to_have_text("All projects")
    page.get_by_label("Project").select_option(label="quokka")
    settled(page)
    page.reload()
    expect(page.locator("#project option:checked")).to_have_text("quokka")
    expect(page.locator("h1")).to_have_text("Timeline")
    assert "quokka" not in page.url


def test_what_arrives_while_a_dialog_is_open_is_shown(page, served):
    served.memory.remember("Prices are stored in cents.")
    show(page, served)
    press(page, "e", on="cents")
    page.get_by_role("textbox").fill("Half typed")
    served.memory.remember("Entries are dated.")
    expect(page.locator(".row")).to_have_count(2)
    expect(page.get_by_role("textbox")).to_have_value("Half typed")
    page.keyboard.press("Escape")
    expect(page.locator("#detail h2")).to_have_text("Prices are stored in cents.")
