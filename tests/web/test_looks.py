"""Looks, the scene that they give, and its SVG."""

from xml.etree import ElementTree

import pytest
from scratch import compiled, errors

from scenarist import pipeline
from scenarist.front import sources
from scenarist.front.link.setup import Setup
from scenarist.language import look_words
from scenarist.matches.match import Match
from scenarist.table.scene import svg
from scenarist.table.scene.model import Figure, Pile, Scene, Thing
from scenarist.table.scene.reading import scene_of
from scenarist.web import replies

WAITING = 'procedure play:\n  set_up()\n  red chooses side in Side\n  draw "over"\n'
SPIES = """
grid Cell(x: 1..3, y: 1..2)
table Role: spy, guard
piece Man up to 4:
  owner: Side
  at: Cell
  role: Role, seen by it.owner
  pay: 1..9, seen by it.owner
field Side.hand: list of Role up to 3, seen by it
field Side.known: set of Role, seen by it
procedure set_up:
  new Man(owner: red, at: a1, role: {role}, pay: {pay})
  red.hand = [{role}, {role}]
  red.known = [{role}]
"""


def scene(folder, body, seat=0, engine="wasm", set_up="procedure set_up: nothing\n"):
    text = body + "\n" + ("" if "procedure set_up" in body else set_up) + WAITING
    return scene_of(Match(compiled(folder, text), engine=engine).machine, seat)


def words_in(markup):
    return [text.text for text in ElementTree.fromstring(markup).iterfind(".//{*}text")]


def test_later_hints_win_and_like_borrows_all_but_the_position(tmp_path):
    seen = scene(
        tmp_path,
        """
grid Cell(x: 1..2, y: 1..1)
table Ground: wood
look of wood: colour: "moss", icon: "trees", column: 9
look of cell in Cell: column: cell.x, row: cell.y, colour: "#123", label: "{cell.x}"
look of b1: like: wood, icon: "peaks" when no
look:
  figure "Turn": 1
  note: "cell {cell}" for cell in Cell
look: figure "Turn": 2
""",
    )
    assert [(p.id, p.column, p.colour, p.icon, p.label) for p in seen.places] == [
        ("Cell:a1", 1, "#112233", "", "1"),
        ("Cell:b1", 2, "#85ad70", "trees", "2"),
    ]
    assert (seen.table.figures, seen.table.notes) == ([Figure("Turn", "2")], ["cell a1", "cell b1"])


@pytest.mark.parametrize("engine", ["wasm", "python"])
def test_nothing_that_a_look_works_out_tells_a_secret(tmp_path, engine):
    prying = """
value worth(man: Man) = man.pay * 2
look of cell in Cell: column: cell.x, row: cell.y
look of man in Man:
  shape: "block", in: man.at, pips: worth(man), label: man.role
  colour: "red" if man.role == spy else "blue"
look of side in Side:
  pile "Hand": side.hand
  pile "Sorted": role in side.hand ordered by position(role)
  figure "Spies": count(man in Man where man.role == spy)
  figure "Knows spy": spy in side.known
"""
    secrets = [SPIES.format(role="spy", pay=2), SPIES.format(role="guard", pay=3)]
    one, other = (scene(tmp_path, body + prying, 2, engine) for body in secrets)
    assert one == other
    assert one.things["Side:red"].piles[0] == Pile("Hand", (None, None))
    own = scene(tmp_path, secrets[1] + prying, 1, engine)
    man = next(thing for thing in own.things.values() if thing.inside == "Cell:a1")
    assert (man.pips, man.label, man.colour) == (6, "Guard", "#2f6db5")
    assert own.things["Side:red"].piles[0] == Pile("Hand", ("Role:guard", "Role:guard"))


def test_indexes_and_kept_values_tell_a_look_no_secret(tmp_path):
    body = """
table Role: guard, spy
piece Man up to 20:
  role: Role, hidden
  pay: 1..9, hidden
value payroll gives number = sum(a.pay * b.pay for a in Man for b in Man)
var bill: number, hidden
procedure set_up:
  repeat 2: new Man(role: spy, pay: 7)
  bill = payroll
look:
  figure "Spies": count(man in Man where man.role == spy)
  figure "Payroll": payroll
"""
    assert scene(tmp_path, body, 1).table.figures == [Figure("Spies", "0"), Figure("Payroll", "4")]


def test_a_removed_piece_keeps_its_secret(tmp_path):
    body = """
piece Man up to 2:
  pay: 1..9, hidden
piece Grave up to 1:
  of: Man
procedure set_up:
  let man = new Man(pay: 7)
  new Grave(of: man)
  remove man
look: figure "Pay": grave.of.pay + 0 for grave in Grave
"""
    assert scene(tmp_path, body, 1).table.figures == [Figure("Pay", "1")]


def test_drawing_changes_nothing(tmp_path):
    match = Match(compiled(tmp_path, SPIES.format(role="guard", pay=3) + WAITING))
    before = match.snapshot()
    scene_of(match.machine, 2)
    assert match.snapshot() == before


def test_a_game_with_no_looks_is_drawn_from_its_view(tmp_path):
    own, other = (scene(tmp_path, SPIES.format(role="guard", pay=3), seat) for seat in (1, 2))
    assert [(place.name, place.column, place.row) for place in own.places if place.row == 2] == [
        ("a2", 0, 2),
        ("b2", 1, 2),
        ("c2", 2, 2),
    ]
    men = [next(t for t in seen.things.values() if t.inside == "Cell:a1") for seen in (own, other)]
    assert [(man.owner, man.label, man.notes) for man in men] == [
        ("Side:red", "Guard", ["Pay: 3"]),
        ("Side:red", "", ["Role: ?", "Pay: ?"]),
    ]
    assert Pile("Hand", (None, None)) in other.things["Side:red"].piles
    assert f'data-things="{men[0].id}"' in svg.board(own)


def test_regions_with_no_positions_lie_apart_and_near_their_neighbours(tmp_path):
    rows = "".join(f"  | r{n} | r{n % 6 + 1} |\n" for n in range(1, 7))
    seen = scene(tmp_path, f'use "regions"\nextend Region:\n  | name | links |\n{rows}')
    spots = [complex(place.column, place.row) for place in seen.places]
    assert all(1.2 < abs(spots[n] - spots[n - 1]) < abs(spots[n] - spots[n - 3]) for n in range(6))


@pytest.mark.parametrize(
    "links", ["ab ac be bd cf cd dg dh eg fh gi hi", "ab ac ad ae bc bd be cd ce de", "ab ac ad ae af bc df"]
)
def test_no_path_runs_under_a_region_that_it_does_not_join(tmp_path, links):
    pairs, names = links.split(), sorted(set(links) - {" "})
    rows = "".join(f"  | r{n} | [{', '.join(f'r{b}' for a, b in pairs if a == n)}] |\n" for n in names)
    seen = scene(tmp_path, f'use "regions"\nextend Region:\n  | name | links |\n{rows}')
    spots = {place.id[-1]: complex(place.column, place.row) for place in seen.places}
    for a, b in pairs:
        way = [spots[a] + (spots[b] - spots[a]) * n / 20 for n in range(21)]
        assert min(abs(point - spots[other]) for point in way for other in spots.keys() - {a, b}) > 0.6


def test_a_card_with_no_note_is_read_by_its_figures(tmp_path):
    body = 'table Card(worth: 0..9):\n  | name | worth |\n  | ace | 4 |\nlook of red: pile "Hand": Card\n'
    machine = Match(compiled(tmp_path, f"{body}procedure set_up: nothing\n{WAITING}")).machine
    assert scene_of(machine, notes_cards=True).things["Card:ace"].notes == ["Worth 4"]
    assert scene_of(machine).things["Card:ace"].notes == []


def test_cards_keep_their_notes_when_a_look_faults(tmp_path):
    body = """
table Card(worth: 0..9):
  | name | worth |
  | ace  | 4     |
field Side.hand: set of Card
var none_left: 0..9
look of red: figure "Odds": 1 / none_left
procedure set_up: red.hand += ace
"""
    seen, (problem,) = replies.drawn(Match(compiled(tmp_path, body + WAITING)).machine, 0)
    assert problem.place.line and seen.things["Card:ace"].notes == ["Worth 4"]


def test_a_tile_turns_its_arrows(tmp_path):
    body = """
use "tiles"
extend Deck: tiles
extend Card:
  | name | deck  | arrows |
  | bend | tiles | north  |
procedure set_up: lay_tile(bend, Spot(0, 0), east)
"""
    assert 'transform="translate(100 50) rotate(90)"><path d="M0 1' in svg.board(scene(tmp_path, body))


@pytest.mark.parametrize(
    ("look", "message", "hint"),
    [
        ('look of red: color: "red"', "A look has no hint 'color'.", "Did you mean 'colour'?"),
        ('look of red: colour: "gren"', "There is no colour 'gren'.", "Did you mean 'green'?"),
        ('look of s in Side: icon: "star" if s == red else "crwn"', "There is no icon 'crwn'.", "'crown'"),
        ('look of red: shape: "blob"', "There is no shape 'blob'.", "block"),
        ("look of red: score: 3", "This score needs a title.", 'score "Gold"'),
        ('look of red: path: "red"', "This path does not say which way it lies.", "toward"),
        ('look of red: label: "a" toward blue', "'label' takes no 'toward'.", "border"),
        ('look: shape: "disc"', "'shape' is for a row or a piece.", "pile"),
        ("look of red: pips: roll(d6)", "A look cannot roll", "procedure"),
        ("look of red: in: 3", "a row or a piece", ""),
        ("look of n in 1..3: pips: n", "rows or pieces", ""),
    ],
)
def test_a_wrong_hint_is_explained(tmp_path, look, message, hint):
    (found,) = errors(tmp_path, look)
    assert (message in found.message, hint in found.hint, found.place.line) == (True, True, 3), found


def test_colours_in_a_table_are_checked_and_worked_out_ones_never_reach_the_svg(tmp_path):
    table = 'table Paint(tint: text):\n  | name | tint |\n  | a | "red onload=x" |\n'
    (found,) = errors(tmp_path, table + "look of paint in Paint: colour: paint.tint")
    assert found.message == "There is no colour 'red onload=x'."
    seen = scene(tmp_path, table + 'look of p in Paint: column: 1, row: 1, colour: "#{p.tint}"')
    assert "onload" not in svg.board(seen, tints={"Paint:a": ("url(x) onload", 0.5)})


@pytest.mark.parametrize("shape", look_words.SHAPES)
def test_every_shape_draws_words_as_text(shape):
    words = "<b>&'\"\x1b"
    place = Thing("A:a", words, shape=shape, label=words, badges=[words], column=1, row=1, icon="star")
    piece = Thing("A:b", words, shape=shape, symbol=words, inside="A:a", pips=2)
    seen = Scene({place.id: place, piece.id: piece})
    for markup in (svg.board(seen, title=words), svg.picture(seen, "A:b")):
        assert "<b>&'\"\ufffd" in words_in(markup)


def test_every_icon_can_be_drawn():
    drawn = {svg.picture(Scene({"a": Thing("a", icon=name)}), "a") for name in look_words.ICONS}
    assert len(drawn) == len(look_words.ICONS)


def test_a_hidden_block_shows_only_its_side():
    match = Match(pipeline.load("wizard-kings/booty-raid"), 1)
    match.play_out(60)
    orcs, amazons = (words_in(svg.board(scene_of(match.machine, seat))) for seat in (1, 2))
    assert ("Goblin" in orcs, "Goblin" in amazons, "Khara 3" in amazons) == (True, False, True)


@pytest.mark.full
@pytest.mark.parametrize("name", sources.bundled())
def test_every_bundled_game_is_drawn_for_every_seat(name):
    is_module = sources.first_line(sources.bundled()[name])[0] == "module"
    game = pipeline.load("wizard-kings", Setup(modules=(name,))) if is_module else pipeline.load(name)
    match = Match(game, 1, listeners=())
    for decisions in (0, 5, 50, 600):
        match.play_out(decisions)
        for seat in range(len(game.seats) + 1):
            seen = scene_of(match.machine, seat and game.sides.index(game.seats[seat - 1]) + 1)
    assert seen.table.figures or any(seen.things[side].figures for side in seen.sides) or seen.places
    assert not seen.places or ElementTree.fromstring(svg.board(seen)).findall(".//*[@data-things]")
