"""The dashboard, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.kafka.site import friendship, star
from tests.kafka.test_http import HTTP, couple, neighbourhood, resident

MARKUP = "<img src=x onerror=\"document.title='run'\">/'&#?"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    """Fails the test on any script error, or any request that leaves the service."""
    page, errors, hosts = browser.new_page(), [], set()
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda line: "Content Security" in line.text and errors.append(line.text))
    page.on("request", lambda request: hosts.add(request.url.split("/")[2]))
    yield page
    assert page.title() == "Kith"
    page.close()
    assert errors == [] and len(hosts) == 1


def look_up(page, id):
    page.keyboard.press("/")
    page.keyboard.insert_text(id)
    page.keyboard.press("Enter")


def test_an_event_appears_in_the_feed_and_a_click_explains_it(site, page):
    site.send(neighbourhood())
    page.goto(site.serve(*HTTP).ready().http().url)
    expect(page.get_by_text("No changes yet")).to_be_visible()
    expect(page.get_by_role("status")).to_have_text("live")
    site.send(couple("ana", "bo") + star("hub", 2))
    change = page.get_by_role("listitem").filter(has_text="ana is now closest to bo")
    expect(change).to_be_visible()

    page.get_by_role("button", name="pattern changed").click()
    expect(change).to_be_hidden()
    site.send([friendship("hub", "third")])
    expect(page.get_by_text("hub’s circle went from none to star")).to_be_visible()
    page.get_by_role("button", name="closest changed").press("Space")
    page.get_by_role("button", name="backfill").click()
    expect(page.get_by_role("listitem")).to_have_count(0)
    page.get_by_role("button", name="graph").click()

    change.get_by_role("link", name="ana").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("ana")
    expect(page.locator(".card.partner")).to_contain_text("connects 28 pairs")
    expect(page.locator(".card.partner")).to_contain_text("does not know whether they are partners")
    expect(page.get_by_role("img", name="9 friends in their groups")).to_be_visible()
    expect(change).to_be_visible()  # on her timeline

    look_up(page, "w")
    expect(page.locator(".card.household")).to_contain_text("address")
    page.get_by_role("link", name="See the household").press("Enter")
    expect(page.get_by_text("3 members")).to_be_visible()


def test_markup_slashes_and_quotes_are_text_and_can_be_looked_up(site, page):
    site.send(
        [resident(MARKUP, **{"<b>name": "<script>document.title='run'</script>"}), *star("..", 1)]
    )
    page.goto(site.serve(*HTTP).ready().http().url)
    site.send(couple(MARKUP, "bo"))
    page.get_by_role("link", name=MARKUP).first.click()
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    expect(page.locator("dl")).to_contain_text("<b>name<script>document.title='run'</script>")
    for id in ("..", MARKUP):
        look_up(page, id)
        expect(page.get_by_role("heading", level=1)).to_have_text(id)
    look_up(page, MARKUP + "x")
    expect(page.get_by_text(f"nothing to show for {MARKUP}x")).to_be_visible()
    assert page.locator("main img, main script").count() == 0


def test_a_token_two_thousand_friends_and_the_dark(site, page):
    ties = [
        friendship(f"hub-{i}", f"hub-{j}") for i in range(2000) for j in range(i // 100 * 100, i, 4)
    ]
    site.send(star("hub", 2000) + ties)
    page.goto(site.serve(*HTTP, "--http-token", "sesame").ready().http().url + "/#/profile?id=hub")
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_text("That token was refused")).to_be_visible()
    page.get_by_label("Token").fill("sesame")
    page.keyboard.press("Enter")
    expect(page.get_by_role("img", name="2,000 friends")).to_be_visible()
    expect(page.get_by_text("20 groups")).to_be_visible()

    picture = "document.querySelector('canvas').toDataURL()"
    light = page.evaluate(picture)
    page.get_by_label("Switch between light and dark").press("Enter")
    assert page.evaluate("getComputedStyle(document.body).colorScheme") == "dark"
    assert page.evaluate(picture) != light
