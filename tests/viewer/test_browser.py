import shutil

import pytest

from carpeos_adapters.home.settings import Settings

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
pytestmark = pytest.mark.browser

MARKUP = '<img src="/static/x" onerror="document.title=1"><script>document.title=2</script> & `<b>bold</b>`'


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "Chromium is not on PATH."
    expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver:
        # The first rule does what a rebinding attack does, and the second keeps the browser on this machine.
        rules = "MAP rebound.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield driver.chromium.launch(
            executable_path=program, args=[f"--host-resolver-rules={rules}", "--no-proxy-server"]
        )


@pytest.fixture
def page(browser, served):
    """Fails the test on a script error, on a breach of the page's policy, and on a request to any other port."""
    page, problems = browser.new_context(viewport={"width": 1360, "height": 860}).new_page(), []
    page.on("pageerror", problems.append)
    page.on("console", lambda message: "Content Security Policy" in message.text and problems.append(message.text))
    page.on("request", lambda request: f":{served.port}/" in request.url or problems.append(request.url))
    yield page
    page.context.close()
    assert problems == []


def show(page, served, view=""):
    page.goto(f"{served.viewer.single_use_url}#{view}")
    expect(page.locator("h1")).to_be_visible()


def press(page, key, *, on):
    """Presses a key once a memory is shown and the last action is over."""
    expect(page.locator("#detail h2")).to_contain_text(on)
    expect(page.locator("#detail")).not_to_have_attribute("aria-busy", "true")
    page.keyboard.press(key)


def test_an_empty_home_says_what_to_do_and_fills_by_itself(page, served):
    show(page, served)
    expect(page.locator("#list")).to_contain_text("carpeos import")
    served.memory.remember("Prices are stored in cents.")
    expect(page.locator("#detail h2")).to_have_text("Prices are stored in cents.")


def test_markup_in_a_memory_is_text_everywhere(page, served):
    served.memory.remember(MARKUP)
    show(page, served)
    for place in (".row", "#detail h2", ".turn mark", ".node >> nth=0"):
        expect(page.locator(place)).to_contain_text("<script>document.title=2</script>")
    press(page, "f", on="<img")
    expect(page.locator("dialog")).to_contain_text("<script>")
    assert page.locator("body script, main img, #detail img, dialog img, code b").count() == 0
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("searchbox").fill("<script>(")
    page.get_by_role("searchbox").fill("<script")
    expect(page.locator(".row mark")).to_have_text("<script")
    assert page.title() == "CarpeOS"


def test_a_wrong_token_and_a_foreign_host_get_no_page(page, served):
    served.memory.remember("Prices are stored in cents.")
    for url in (f"{served.viewer.url}x", served.viewer.url.replace("127.0.0.1", "rebound.test")):
        assert page.goto(url).status == 403
        assert "cents" not in page.content()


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
    expect(page.locator(".node")).to_have_count(4)
    page.locator(".node.past").click()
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
    expect(page.locator(".row mark")).to_have_text("Quokk")
    page.keyboard.press("Enter")
    press(page, "r", on="Quokkazephyr")
    page.get_by_role("dialog").get_by_role("button", name="Retract").click()
    expect(page.locator("#detail .status")).to_have_text("Retracted")
    press(page, "u", on="Quokkazephyr")
    expect(page.locator("#detail .status")).to_have_text("In force")
    press(page, "f", on="Quokkazephyr")
    page.get_by_role("button", name="Erase").click()
    expect(page.get_by_role("dialog")).to_contain_text("Out of reach")
    assert "Quokkazephyr" not in page.content() and served.memory.get(record.id).status == "erased"


def test_the_page_says_when_the_server_has_stopped(page, served):
    show(page, served)
    served.stop()
    expect(page.get_by_role("alert")).to_contain_text("has stopped")


def test_a_double_click_acts_once_however_quick_the_server_is(page, served):
    served.hold("Never log email addresses.", "Always use tabs in Makefiles.")
    show(page, served, "review")
    page.get_by_role("button", name="Promote").click()
    expect(page.get_by_role("status")).to_contain_text("Promoted. “Always use tabs")
    page.get_by_role("button", name="Promote").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    press(page, "x", on="email")
    expect(page.get_by_role("status")).to_contain_text("Rejected.")
    assert [record.status for record in served.memory.list(status="all")] == ["active", "rejected"]


def test_typing_a_search_in_a_narrow_window_runs_no_command(page, served):
    record = served.memory.remember("Keep the sql in migrations.")
    page.set_viewport_size({"width": 400, "height": 800})
    show(page, served)
    expect(page.locator("#detail h2")).to_be_attached()
    page.keyboard.press("s")
    page.locator(".row").click()
    press(page, "/", on="sql")
    page.keyboard.type("sql", delay=150)
    expect(page.locator(".row mark")).to_have_text("sql")
    assert len(served.memory.trace(record.id).history) == 1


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


def test_forgetting_says_what_it_revives(page, served):
    earlier = served.reverse()
    show(page, served)
    press(page, "f", on="pnpm")
    expect(page.locator(".revives + ul")).to_contain_text(earlier.statement)
