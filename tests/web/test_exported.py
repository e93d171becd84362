"""People play an exported page in chromium, with the network off."""

import json
import os
import random
import re
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from exported import export, opened, start, table
from playwright.sync_api import expect
from scratch import command, write
from serving import CHROMIUM, chromium

from scenarist.support import cache
from scenarist.web.export import pyodide

pytestmark = pytest.mark.xdist_group("browser")
expect.set_options(timeout=30_000)

MARKUP = "</script></title><img src=x onerror=alert(1)> & <b>"
# Each side writes a word down, and then both are told.
WORDS = f"""
    game "{MARKUP}"
    about "{MARKUP}"
    sides red, blue
    table Word: apple, brick, cloud
    field Side.word: Word or none, seen by it
    look of side in Side: figure "Written": side.word
    procedure play:
      for side in Side:
        side secretly chooses word in Word
        side.word = word
        log "{{side}} wrote {{side.word}}."
      red chooses ready in [yes, no]
      draw "both have written"
"""
# Blue wins by bidding high twice, which its strategy never does.
BIDS = """
    game "Bids"
    sides red, blue
    table Word: apple, cloud
    table Bid(size: 1..3):
      | name   | size |
      | low    | 1    |
      | middle | 2    |
      | high   | 3    |
    var total: 0..6
    procedure play:
      for turn in 1..2:
        red chooses word in Word
        blue chooses bid in Bid
        total += bid.size
      if total == 6:
        blue wins "high enough"
      red wins "too low"
    strategy timid "Bids low":
      choose bid: prefer lowest bid.size
"""


@pytest.fixture(scope="module")
def browser():
    # Without npm, `export` would download from the internet.
    if CHROMIUM is None or shutil.which("npm") is None:
        stop = pytest.fail if os.environ.get("SCENARIST_NEEDS_BROWSER") else pytest.skip
        stop("These tests need chromium and npm on PATH. On Debian: apt-get install chromium npm")
    with chromium() as running:
        yield running


def choose(page, words):
    table(page).locator("#prompt").get_by_role("button", name=words).first.click()
    return table(page)


def log(page):
    """The whole log of the table in sight."""
    shown = table(page)
    while shown.locator("#earlier").is_visible():
        count = shown.locator("#log li").count()
        shown.locator("#earlier").click()
        expect(shown.locator("#log li")).not_to_have_count(count)
    return shown.locator("#log li").all_text_contents()


def story(page):
    """The log of a finished game as one text, with its repeats written out and its result last."""
    ending = table(page).locator("#prompt h2").inner_text()
    lines = (re.fullmatch(r"(?s)(.*?)(?: \(\u00d7(\d+)\))?", line) for line in log(page) if line != ending)
    return " ".join([*(" ".join([line[1]] * int(line[2] or 1)) for line in lines), ending])


def downloaded(page, folder, note=None):
    table(page).get_by_role("button", name="Save", exact=True).click()
    if note is not None:
        page.get_by_label("A note for the designer").fill(note)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the save").click()
    download.value.save_as(save := folder / download.value.suggested_filename)
    page.get_by_role("button", name="Close").click()
    return save


def replayed(save, seat):
    done = command("replay", save, "--view", seat, "--json")
    assert done.returncode == 0, done.stdout
    return json.loads(done.stdout)


def everything_in(page):
    return " ".join(frame.locator("body").inner_text() for frame in page.frames)


def test_two_people_keep_their_secrets_at_one_screen_and_send_the_game_back(browser, tmp_path):
    with opened(browser, export(write(tmp_path, WORDS), tmp_path / "game.html").as_uri()) as page:
        expect(page.locator("#welcome")).to_contain_text("Whoever has this file can dig out the game")
        assert (page.title(), page.locator("#welcome h1").inner_text()) == (MARKUP, MARKUP)
        start(page, blue="person")
        page.get_by_role("button", name="I play red").click()
        expect(choose(page, "brick").locator("#log")).to_contain_text("wrote Brick.")
        page.get_by_role("button", name="Hand over to blue").dblclick()
        expect(page.get_by_role("heading", name="Pass the screen to blue")).to_be_visible()
        assert len(page.frames) == 1 and "brick" not in everything_in(page).lower()

        page.reload()
        page.get_by_role("button", name="I play blue").click()
        expect(choose(page, "cloud").locator("#log")).to_contain_text("wrote Cloud.")
        assert "brick" not in everything_in(page).lower()
        page.get_by_role("button", name="Hand over to red").click()
        page.get_by_role("button", name="I play red").click()
        expect(choose(page, "yes").locator("#review")).to_be_visible()
        told = replayed(downloaded(page, tmp_path, f"Zu kurz ☹\n{MARKUP}"), "red")
        assert (" ".join(told["log"]), told["note"]) == (story(page), f"Zu kurz ☹\n{MARKUP}")
        assert [frame.locator("img").count() for frame in page.frames] == [0, 0]


def play_on(page, dice, clicks):
    """Clicks options, and now and then leaves a phase to the bot. Gives whether the game is over."""
    for _ in range(clicks):
        shown = table(page)
        if shown.locator("#review").is_visible():
            return True
        options = shown.locator("#prompt .option:enabled:visible")
        (
            options.nth(dice.randrange(options.count())) if dice.random() < 0.3 else shown.locator("#auto")
        ).click()
    return False


@pytest.mark.full
@pytest.mark.parametrize("target", ["examples/deck-builder", "wizard-kings/booty-raid"])
def test_a_game_is_played_to_its_end_through_a_reload_and_replayed(browser, tmp_path, target):
    file, dice = export(target, tmp_path / "game.html", "--seed", 1), random.Random(1)
    assert file.stat().st_size < 12_000_000
    with opened(browser, file.as_uri()) as page:
        seat = page.locator("select").first.get_attribute("name")
        start(page)
        assert not play_on(page, dice, 12)
        downloaded(page, tmp_path, "Begun.")
        before = log(page), table(page).locator("#prompt").inner_text()
        page.reload()
        assert (log(page), table(page).locator("#prompt").inner_text()) == before
        assert play_on(page, dice, 1000)
        told = replayed(downloaded(page, tmp_path), seat)
        assert told["ending"] and (" ".join(told["log"]), told["note"]) == (story(page), "Begun.")


@pytest.fixture(scope="module")
def noughts(browser, tmp_path_factory):
    file = tmp_path_factory.mktemp("exported") / "game.html"
    return export("classics/tic-tac-toe", file, "--bot", "mcts:300")


@pytest.mark.full
def test_from_a_static_host_the_view_follows_the_turn_and_a_stale_tab_stops(browser, noughts):
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=noughts.parent)) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        with opened(browser, f"http://127.0.0.1:{host.server_port}/game.html") as page:
            page.locator("select").nth(1).select_option("person")
            start(page)
            choose(page, "b2")
            expect(page.locator("#people")).to_contain_text("At the screen: Noughts")
            other = page.context.new_page()
            other.goto(page.url)
            choose(other, "a1")
            expect(page.get_by_text("This game has gone on in another tab")).to_be_visible()
            assert len(page.frames) == 1
        host.shutdown()


@pytest.mark.full
def test_a_search_answers_and_a_browser_that_keeps_nothing_says_so(browser, noughts, tmp_path):
    with opened(browser, noughts.as_uri(), go=False) as page:
        page.add_init_script("""for (const name of ["localStorage", "sessionStorage"])
            Object.defineProperty(window, name, { configurable: true, get() { throw new Error(); } })""")
        page.goto(noughts.as_uri())
        start(page)
        choose(page, "a1")
        expect(page.get_by_role("alert").first).to_contain_text("not keeping the game")
        record = json.loads(downloaded(page, tmp_path).read_text())
        # Any other reply to a corner loses.
        assert [decision["answer"][-1] for decision in record["decisions"]] == ["a1", "b2"]


@pytest.mark.full
def test_without_node_the_page_compiles_its_own_python_and_tells_of_a_fault(browser, noughts, tmp_path):
    source = write(
        tmp_path,
        'game "G"\nsides red\nvar n: 0..3 = 3\nprocedure play:\n  red chooses more in [1, 2]\n  n += more\n',
    )
    runtime = cache.directory() / f"pyodide-{pyodide.VERSION}"
    settings = {"PATH": "", "SCENARIST_CACHE": str(tmp_path / "cache")}
    file = export(source, tmp_path / "game.html", "--runtime", runtime, settings=settings)
    assert file.stat().st_size < noughts.stat().st_size - 500_000
    with opened(browser, file.as_uri()) as page:
        start(page)
        expect(choose(page, "2").locator("#problems")).to_contain_text("scratch.scn, line 6")
        table(page).get_by_role("button", name="Save", exact=True).click()
        page.get_by_text("Licences").click()
        expect(page.locator("#licences")).to_contain_text("Mozilla Public License")
        page.get_by_role("button", name="New game").click()
        expect(page.locator("#welcome")).to_contain_text("Starting replaces the game")
        start(page)
        expect(table(page).locator("#prompt .option")).to_have_count(2)


@pytest.mark.full
def test_a_learned_bot_plays_in_the_page_and_needs_its_file_no_more(browser, tmp_path):
    source = write(tmp_path, BIDS)
    bot = tmp_path / "learned.scn"
    done = command("learn", source, "--for", "blue", "-o", bot, "--games", 2000, "--jobs", 1)
    assert done.returncode == 0, done.stderr
    file = export(source, tmp_path / "game.html", "--bot", f"blue={bot}")
    bot.unlink()
    with opened(browser, file.as_uri()) as page:
        start(page)
        choose(page, "apple")
        page.reload()
        expect(choose(page, "cloud").locator("#review")).to_be_visible()
        told = replayed(save := downloaded(page, tmp_path), "red")
        assert tmp_path.name not in save.read_text()
        assert (told["winners"], " ".join(told["log"])) == (["blue"], story(page))
