"""People play by clicking, in chromium."""

import os
import re
from contextlib import contextmanager

import pytest
from marches import MARCHES
from playwright.sync_api import expect
from scratch import game_file, write
from serving import CHROMIUM, chromium, served

from scenarist import pipeline

pytestmark = pytest.mark.xdist_group("browser")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        stop = pytest.fail if os.environ.get("SCENARIST_NEEDS_BROWSER") else pytest.skip
        stop("There is no chromium on PATH. On Debian: apt-get install chromium")
    with chromium() as running:
        yield running


@contextmanager
def opened(browser, link, width=1280, height=800, **settings):
    """Afterwards, requires that the page had no error and asked nothing of any other server."""
    viewport, trouble = {"width": width, "height": height}, []
    with browser.new_context(viewport=viewport, reduced_motion="reduce", **settings) as context:
        page, server = context.new_page(), link.partition("/seat/")[0]
        page.on("pageerror", trouble.append)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("request", lambda request: request.url.startswith(server) or trouble.append(request.url))
        page.goto(link)
        page.wait_for_selector("body[data-version]")
        yield page
        assert trouble == []


def settled(page):
    page.wait_for_selector('body:not([aria-busy="true"])')


def click(page, target):
    """Where a person would: whatever lies on top gets the click."""
    (page.locator(target).first if isinstance(target, str) else target).click(force=True)
    settled(page)


def press(page, words):
    page.locator("#decision").get_by_role("button", name=words).first.click()
    settled(page)


def log(page):
    return page.locator("#log li").all_text_contents()


def reloaded(page):
    """Requires that the page comes back as it was, but for the close-up of whatever was pointed at."""
    parts = ("#prompt", "#log", "#scores", "#spotlight", "#board", "#spread", "#dock")
    # Which small words are drawn hangs on when the page was last measured, so all count, drawn or not.
    before = [page.locator(part).text_content() for part in parts]
    page.reload()
    for part, text in zip(parts, before, strict=True):
        expect(page.locator(part)).to_have_text(text)


def whoever_is_asked(pages):
    """Gives the page whose move it is, or None once the game is over."""
    while True:
        for page in pages:
            if page.locator("#review").is_visible():
                return None
            if page.locator("#status.yours").count():
                return page
        pages[0].wait_for_timeout(20)


def finish(pages):
    while page := whoever_is_asked(pages):
        press(page, "Auto")
    for page in pages:
        expect(page.locator("#prompt")).to_contain_text(":")


@pytest.mark.full
def test_two_people_play_booty_raid(browser, tmp_path):
    with (
        served(tmp_path, "wizard-kings/booty-raid", "--seed", 3, seats=2) as (_, links),
        opened(browser, links["orcs"]) as orcs,
        opened(browser, links["amazons"]) as amazons,
    ):
        while "Movement" not in (page := whoever_is_asked([orcs, amazons])).locator("#panels").inner_text():
            press(page, "Auto")
        other = orcs if page is amazons else amazons
        expect(other.locator("#status")).to_contain_text("Waiting for")
        expect(orcs.locator("#board")).to_contain_text("Goblin")
        expect(amazons.locator("#board")).not_to_contain_text("Goblin")

        click(page, ".piece.offered")
        expect(page.locator(".piece.picked")).to_have_count(1)
        reloaded(page)
        board = other.locator("#board").inner_html()
        click(page, ".place.offered")
        if page.locator("#back").count():
            click(page, ".option")
        expect(other.locator("#log li").last).to_contain_text("move a block from")
        assert other.locator("#board").inner_html() != board
        assert "a block" not in log(page)[-1]

        press(page, "Undo")
        expect(other.locator("#log li").last).not_to_contain_text("move a block from")
        assert other.locator("#board").inner_html() == board
        finish([orcs, amazons])


@pytest.mark.full
def test_drakon_is_played_by_clicking_on_a_phone(browser, tmp_path):
    with (
        served(tmp_path, "drakon", "--seed", 3, "--bot", "blue=random") as (_, links),
        opened(browser, links["red"], 390, 800, has_touch=True) as page,
    ):
        for turn in range(3):
            page.locator("#dock .offered").first.tap()
            expect(page.locator("#prompt h2")).to_contain_text("spot?")
            if turn == 1:
                reloaded(page)
            click(page, ".place.offered")
            if page.locator("#back").count():
                expect(page.locator(".option svg.tile").first).to_be_visible()
                page.locator(".option").first.tap()
                settled(page)
        expect(page.locator("#log li", has_text="Red: place")).to_have_count(3)
        click(page, '.place.offered[data-things^="Tile:"]')
        expect(page.locator("#log")).not_to_contain_text("Red: move to")
        press(page, "Move to")
        expect(page.locator("#log")).to_contain_text("Red: move to")
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        finish([page])


@pytest.mark.full
def test_castle_quest_is_played_to_its_end_and_stepped_through(browser, tmp_path):
    with (
        served(tmp_path, "castle-quest", "--seed", 3, "--bot", "blue=mcts:20") as (_, links),
        opened(browser, links["red"]) as page,
    ):
        press(page, "Plan")
        card = page.locator('.held.offered[title^="Base"]').first
        name = card.get_attribute("title").splitlines()[0]
        reloaded(page)
        click(page, card)
        assert log(page)[-1] == f"Red: lay down {name}."
        expect(page.locator('.held[data-things^="Power:"]').last).to_be_visible()
        while whoever_is_asked([page]):
            click(page, page.locator(".option").last)
        expect(page.locator("#prompt")).to_have_text("A win for Blue: castle destroyed.")

        expect(page.locator("#step-count")).to_contain_text("Step")
        whole = len(log(page))
        page.locator("#step").fill("0")
        expect(page.locator("#step-count")).to_contain_text("Step 0 of")
        expect(page.locator(".score dd")).to_have_text(["10 of 10"] * 2)
        page.get_by_label("One step on").click()
        expect(page.locator("#step-count")).to_contain_text("Step 1 of")
        named_card = re.compile("Blue draws [A-Z]")
        assert len(log(page)) < whole and not named_card.search(page.locator("#log").inner_text())
        page.get_by_label("Show secrets").check()
        expect(page.locator("#log")).to_contain_text(named_card)
        expect(page.locator("#step-count")).to_contain_text("Step 1 of")


def test_two_people_see_each_others_moves_and_step_through_their_game(browser, tmp_path):
    body = """
        procedure play:
          red secretly chooses n in 1..2 saying "hide {n}"
          blue chooses guess in 1..2 saying "guess {guess}"
          draw "over"
    """
    with (
        served(tmp_path, game_file(tmp_path, body), seats=2) as (_, links),
        opened(browser, links["red"]) as red,
        opened(browser, links["blue"]) as blue,
    ):
        expect(blue.locator("#status")).to_have_text("Waiting for Red")
        red.keyboard.press("ArrowDown")
        red.keyboard.press("Enter")
        press(blue, "Guess 2")
        expect(red.locator("#log")).to_contain_text("Red: hide 1.Blue: guess 2.")
        assert "hide" not in blue.locator("#log").inner_text()
        blue.get_by_label("Show secrets").check()
        expect(blue.locator("#log")).to_contain_text("Red: hide 1.")


def test_an_open_page_goes_on_by_itself_after_a_restart(browser, tmp_path):
    body = """
        procedure play:
          for line in 1..150: log "Line {line}."
          repeat: red chooses n in 1..3 saying "take {n}"
    """
    save, blue = tmp_path / "game.json", ("--bot", "blue=random")
    with browser.new_page() as page:
        with served(tmp_path, game_file(tmp_path, body), *blue, "--save", save) as (_, links):
            page.goto(links["red"])
            press(page, "Take 1")
        expect(page.locator("#problems")).to_contain_text("cannot be reached")
        with served(tmp_path, "--resume", save):
            expect(page.locator("#problems")).to_be_empty()
            press(page, "Take 3")
            page.get_by_role("button", name="Show earlier lines").click()
            expect(page.locator("#log li")).to_have_text(
                [*(f"Line {line}." for line in range(1, 151)), "Red: take 1.", "Red: take 3."]
            )


@pytest.mark.full
def test_the_keyboard_is_enough(browser, tmp_path):
    with (
        served(tmp_path, "classics/breakthrough", "--seed", 1, "--bot", "white=random") as (_, links),
        opened(browser, links["black"]) as page,
    ):
        expect(page.locator("#prompt h2")).to_contain_text("Move which")
        page.keyboard.press("ArrowDown")
        expect(page.locator(".option:focus")).to_have_text("Move a2 to which square?")
        for key in ("ArrowDown", "ArrowDown", "ArrowDown", "Enter"):
            page.keyboard.press(key)
        expect(page.locator(".option:focus")).to_have_text("Move b2 to a3")
        page.keyboard.press("Escape")
        expect(page.locator(".option:focus")).to_have_text("Move a2 to which square?")
        page.keyboard.press("ArrowDown")
        expect(page.locator(".option:focus")).to_have_text("a3")
        page.keyboard.press("Enter")
        expect(page.locator("#log li").first).to_have_text("Black: move a2 to a3.")
        settled(page)
        page.keyboard.press("u")
        expect(page.locator("#log li")).to_have_count(0)
        settled(page)
        page.keyboard.press("h")
        expect(page.locator(".advice:focus")).to_contain_text("Hint: move")

        def box():
            return [float(figure) for figure in page.locator("#board svg").get_attribute("viewBox").split()]

        whole = box()
        page.locator("#board").press("+")
        near = box()
        page.keyboard.press("ArrowRight")
        assert near[2] < whole[2] and box()[0] > near[0]
        page.mouse.move(600, 400)
        page.mouse.down()
        page.mouse.move(600, 300, steps=4)
        page.mouse.up()
        assert box()[1] > near[1]
        page.keyboard.press("0")
        assert box() == whole


def test_a_crowded_place_is_shown_close_up(browser, tmp_path):
    source = """
        game "Crowd"
        sides red
        grid Cell(x: 1..12, y: 1..12)
        piece Man up to 6:
          rank: 1..6
        look of cell in Cell: column: cell.x, row: cell.y
        look of c3: label: "Mill", badge: "worth 3"
        look of man in Man: shape: "block", in: Cell(2, 9), symbol: man.rank, label: "Pikeman"
        procedure play:
          for rank in 1..6: new Man(rank: rank)
          repeat: red chooses man in Man
    """
    with served(tmp_path, write(tmp_path, source)) as (_, links), opened(browser, links["red"]) as page:
        page.locator("#board .piece").first.hover(force=True)
        expect(page.locator("#close-up b")).to_have_text("b9")
        faces = [*"123456", *["Pikeman"] * 6]
        assert sorted(page.locator("#close-up svg text").all_text_contents()) == faces
        page.locator("#board .place").first.hover(force=True)
        expect(page.locator("#close-up")).to_be_hidden()
        page.keyboard.press("ArrowDown")
        expect(page.locator("#close-up svg")).to_have_count(6)
        page.set_viewport_size({"width": 390, "height": 700})
        page.locator("#open-key").click()
        expect(page.locator("#key section p")).to_have_text(["b9", "c3Millworth 3"])
        assert sorted(page.locator("#key svg text:visible").all_text_contents()) == faces
        assert page.evaluate(SMALLEST_WORDS) >= 10


def test_markup_in_a_game_shows_as_text_and_a_double_click_counts_once(browser, tmp_path):
    markup = "<img src=x onerror=alert(1)></svg>&amp;"
    source = f"""
        game "{markup}"
        about "{markup}"
        sides red
        table Place(title: text):
          | name | title |
          | here | "{markup}" |
        describe side: Side as "{markup}"
        look of here: column: 1, row: 1, label: here, badge: here
        look: figure "{markup}": here, pile "{markup}": here
        rule odd "{markup}":
          before play: log "{markup}"
        procedure play:
          repeat: red chooses place in Place saying "go to {{place}}"
    """
    with served(tmp_path, write(tmp_path, source)) as (_, links), opened(browser, links["red"]) as page:
        page.locator(".option").dblclick(delay=100)
        settled(page)
        assert log(page) == [markup, f"{markup}: go to {markup}."]
        page.get_by_role("button", name="Rules").click()
        for part in ("#title", "#status", "#prompt", "#panels", "#board", "#rules"):
            expect(page.locator(part)).to_contain_text(markup)
        assert (page.locator("img").count(), markup in page.title()) == (0, True)


TICKING = """
game "Levy"
sides red, blue
grid Field(column: 1..3, row: 1..2)
table Coin(worth: 1..5):
  | name   | worth |
  | copper | 1     |
  | silver | 2     |
  | gold   | 5     |
field Side.purse: list of Coin up to 6 = [copper, silver, silver, gold]
look of field in Field: column: field.column, row: field.row, shape: "square", colour: "grass"
window sowing
action sow(exactly 2 of Field as fields, coin in actor.purse) during sowing saying "sow {fields} for {coin}":
  require count(one in fields where one.row == 1) == 1
procedure play:
  red chooses any number of red.purse as tax such that sum(coin.worth for coin in tax) == 5 saying "pay {tax}"
  offer sowing to red or pass
  draw "over"
"""


def test_several_things_are_ticked_in_the_list_and_on_the_board(browser, tmp_path):
    with (
        served(tmp_path, write(tmp_path, TICKING), "--bot", "blue=random") as (_, links),
        opened(browser, links["red"]) as page,
    ):
        boxes, done = page.get_by_role("checkbox"), page.locator("#done")
        expect(done).to_be_disabled()
        click(page, boxes.filter(has_text="Gold"))
        expect(done).to_contain_text("Pay Gold")
        expect(boxes.filter(has_text="Copper")).to_be_disabled()
        click(page, boxes.filter(has_text="Gold"))
        click(page, boxes.filter(has_text="Silver"))
        expect(boxes).to_contain_text(["Copper", "Silver", "Silver", "Gold"])
        reloaded(page)
        click(page, boxes.nth(2))
        click(page, boxes.nth(0))
        expect(page.locator("#ticked")).to_have_text("Tick up to 4: 3 so far")
        click(page, done)
        assert log(page) == ["Red: pay Copper, Silver and Silver."]

        for _ in range(3):
            click(page, page.locator("#board .place").first)
        expect(page.get_by_role("checkbox", checked=True)).to_have_text(["a1"])
        expect(page.locator("#board .place.offered")).to_have_count(3)
        click(page, page.locator("#board .place.offered").last)
        click(page, done)
        press(page, "Gold")
        assert log(page)[1] == "Red: sow a1 and c2 for Gold."


def test_a_piece_slides_only_where_its_looks_tell_which_it_is(browser, tmp_path):
    game = write(
        tmp_path,
        """
        game "Shells"
        sides red, blue
        grid Cell(x: 1..4, y: 1..1)
        piece Shell up to 2:
          at: Cell
          pea: yes/no, hidden
        describe shell: Shell as "a shell"
        procedure play:
          let one = new Shell(at: a1, pea: yes)
          let other = new Shell(at: b1, pea: no)
          red chooses swap in 1..1 saying "swap"
          one.at = b1
          other.at = a1
          red chooses push in 1..1 saying "push"
          one.at = c1
          red chooses stop in 1..1
          draw "over"
        """,
    )
    with served(tmp_path, game, "--bot", "blue=random") as (_, links), opened(browser, links["red"]) as page:
        page.emulate_media(reduced_motion="no-preference")
        page.evaluate(
            "() => { moves = []; SVGElement.prototype.animate = (how) => moves.push(...Object.keys(how)); }"
        )
        press(page, "Swap")
        assert page.evaluate("moves") == []
        press(page, "Push")
        assert page.evaluate("moves") == ["transform"]


def test_your_own_hand_is_on_the_screen_at_a_table_of_four(browser, tmp_path):
    game = write(
        tmp_path,
        """
        game "Four Hands"
        sides north, east, south, west
        table Card: ace, king
        var trick: list of Card = [king]
        field Side.hand: list of Card = [ace, king], seen by it
        procedure play:
          north chooses card in north.hand
          draw "over"
        look of card in Card: shape: "card"
        look of side in Side:
          score "Points": 0
          figure "Bid": 0
          figure "Tricks": 0
          pile "Hand": side.hand
        look: pile "Trick": trick
        """,
    )
    bots = [word for side in ("east", "south", "west") for word in ("--bot", f"{side}=random")]
    with served(tmp_path, game, *bots) as (_, links), opened(browser, links["north"]) as page:
        expect(page.locator("#dock .cards")).to_be_in_viewport(ratio=1, timeout=2000)


def at(page, square):
    return page.locator(f'#board [data-place="Cell:{square}"] .piece')


def test_a_stack_moves_in_two_clicks_and_no_slip_gives_an_order(browser, tmp_path):
    with (
        served(tmp_path, write(tmp_path, MARCHES), "--bot", "blue=random") as (_, links),
        opened(browser, links["red"]) as page,
    ):
        page.get_by_role("button", name="Disband").dblclick(delay=200)
        settled(page)
        expect(page.locator("#back")).to_be_visible()
        page.keyboard.press("Escape")
        at(page, "a1").first.dblclick(delay=200, force=True)
        settled(page)
        page.keyboard.press("Escape")
        assert log(page) == []

        press(page, "All 4 in a1")
        click(page, '.place[data-things="Cell:b1"]')
        marched = log(page)
        # The stack goes in no set order, and lines that repeat may be folded.
        moves = [re.fullmatch(r"Red: march \w+ to b1\.(?: \(.(\d)\))?", line) for line in marched]
        assert sum(int(move[1] or 1) for move in moves) == 3
        expect(page.locator("#toast")).to_have_text("1 of the 4 could not follow that order.")
        expect(page.locator(".piece.picked")).to_have_count(1)

        click(page, at(page, "b2").first)
        expect(page.locator(".option").last).to_contain_text("instead")
        assert log(page) == marched
        press(page, "Undo")
        assert log(page) == []

        click(page, at(page, "d3").filter(has_text="Cook"))
        click(page, '.place[data-things="Cell:c2"]')
        press(page, "March Guard to c2")
        click(page, '.end[title="March Scout to a2"]')
        assert log(page) == ["Red: march Cook to c2.", "Red: march Guard to c2.", "Red: march Scout to a2."]
        for _ in range(3):
            press(page, "Undo")

        press(page, "Done")
        expect(page.locator("#spotlight h2")).to_have_text("Battle at a1")
        expect(page.locator("#spotlight .held.offered")).to_have_count(4)
        click(page, '#spotlight .held[title="Scout"]')
        expect(page.locator("#log li").last).to_have_text("Red: tire Guard.")


SMALLEST_WORDS = """() => Math.min(...[...document.querySelectorAll("body *")]
  .filter((element) => [...element.childNodes].some((node) => node.data?.trim()))
  .filter((element) => element.getClientRects().length)
  .map((element) => {
    const { c, d } = element.getScreenCTM?.() ?? { c: 0, d: 1 };
    return parseFloat(getComputedStyle(element).fontSize) * Math.hypot(c, d);
  }))"""


def require_all_in_sight(page):
    assert page.evaluate(SMALLEST_WORDS) >= 10
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    for part in ("#dock .held", "#log .roll", ".option", "#helps"):
        if page.locator(part).count():
            expect(page.locator(part).first).to_be_in_viewport(ratio=0.9, timeout=2000)


def test_a_phone_shows_hand_roll_and_options_and_a_tap_only_reads_a_card(browser, tmp_path):
    source = """
        game "Omens"
        sides red
        grid Cell(x: 1..16, y: 1..16)
        table Card(effect: text):
          | name    | effect             |
          | eclipse | "Nobody may move." |
          | comet   | "Move twice."      |
        look of cell in Cell: column: cell.x, row: cell.y
        look of h8: label: "Capital"
        look of card in Card: note: card.effect
        look of red: pile "Hand": Card
        procedure play:
          log "Red rolls a 4."
          for line in 1..40: log "Line {line}."
          repeat: red chooses card in Card saying "play {card}"
    """
    with (
        served(tmp_path, write(tmp_path, source)) as (_, links),
        opened(browser, links["red"], 390, 700, has_touch=True) as page,
    ):
        expect(page.locator("#log .roll")).to_have_text("Red rolls a 4.")
        expect(page.locator("#board text", has_text="Capital")).to_be_visible()
        require_all_in_sight(page)
        page.locator("#dock .held").first.tap()
        settled(page)
        expect(page.locator("#details")).to_contain_text("Nobody may move.")
        assert log(page)[-1] == "Line 40."
        expect(page.locator(".option")).to_have_count(1)
        press(page, "Play Eclipse")
        assert log(page)[-1] == "Red: play Eclipse."
        page.set_viewport_size({"width": 1280, "height": 800})
        expect(page.locator("#board text", has_text="a1").first).to_be_visible()
        require_all_in_sight(page)


@pytest.mark.full
@pytest.mark.parametrize(
    "name", ["wizard-kings/booty-raid", "crystal-of-power", "wraith-king", "drakon", "castle-quest"]
)
def test_the_bundled_games_fit_a_phone_and_a_laptop(browser, tmp_path, name):
    first, *others = pipeline.load(name).seats
    bots = [word for seat in others for word in ("--bot", f"{seat}=strategy")]
    with served(tmp_path, name, "--seed", 3, *bots) as (_, links):
        for size in ((390, 700), (1280, 800)):
            with opened(browser, links[first], *size) as page:
                for _ in range(4):
                    press(page, "Auto")
                    require_all_in_sight(page)


def test_an_army_is_bought_within_a_visible_budget(browser, tmp_path):
    scenario = write(
        tmp_path,
        """
        scenario "Levy" extends "wizard-kings"
        board:
          | map_05 | map_03 |
        side orcs(army: Orcs, home: map_05)
        side elves(army: Elves, home: map_03)
        forces everyone:
          budget: 20
          at least: 0
        victory:
          after game_turn: draw "over"
        """,
    )
    with (
        served(tmp_path, scenario, "--bot", "elves=random") as (_, links),
        opened(browser, links["orcs"]) as page,
    ):
        expect(page.locator("#budget")).to_have_text("20 gold left")
        expect(page.locator("#panels")).to_contain_text(re.compile(r"To spend\s*20"))
        ogre = page.locator(".option", has_text="Ogre")
        expect(ogre).to_contain_text("costs 4 to 12 gold")
        expect(ogre).to_contain_text("Rated B3")
        click(page, ogre)
        expect(page.locator(".option .price")).to_have_text(["costs 4 gold", "costs 8 gold", "costs 12 gold"])
        press(page, "Buy Ogre 3")
        expect(page.locator("#budget")).to_have_text("8 gold left")
        expect(ogre).to_contain_text("costs 4 to 8 gold")

        press(page, "Done with buying")
        expect(page.locator("#prompt")).to_contain_text("Your 8 unspent gold will be lost.")
        assert log(page)[-1] == "Orcs: buy Ogre 3."
        press(page, "Done with buying")
        expect(page.locator("#prompt")).to_contain_text("Deploy")
