"""A group can set up and finish each bundled game from its sheet and its kit."""

import re
from collections import Counter
from html import unescape
from types import SimpleNamespace

import pytest
from scratch import write

from scenarist import pipeline
from scenarist.bots.seats import RANDOM
from scenarist.front import sources
from scenarist.language import tree as m
from scenarist.language.endings import exits
from scenarist.language.types import table_of
from scenarist.matches.match import Match
from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.knowledge import Knowledge, described
from scenarist.table import sights
from scenarist.table.rules.book import book
from scenarist.table.rules.parts import Entry
from scenarist.table.scene.reading import scene_of
from scenarist.table.sheet.contents import contents
from scenarist.table.sheet.cutouts import declared
from scenarist.table.sheet.kit import kit
from scenarist.table.sheet.page import page
from scenarist.table.why.imagining import SeatEvaluator

QUICK = ("wraith-king", "examples/hex-and-counter")
GAMES = [
    pytest.param(name, marks=() if name in QUICK else pytest.mark.full)
    for name, path in sources.bundled().items()
    if sources.first_line(path)[0] != "module"
]
# What once was missing, or hangs on a choice of set-up.
MUST_SAY = {
    "wizard-kings/gold-train": ["Enters by its gate", "Its lair is the free city", "Gold Train 2 3"],
    "wizard-kings/if-an-orc-dies": [
        "Road cities: Zard, Ardyn, Jak, Hopenkeep and Romakyn.",
        "At least 4 blocks in Langara. At least 2 blocks in each of",
        "Enters by any one edge",
    ],
    "wizard-kings/arrival": ["Goblin 2, 3, 4 and 5 gold", "Necromancer Undead 1 8"],
    "wizard-kings/siege-of-neya": ["★ Siege lines: d5, c8 and e8.", "At most 2 blocks in each of d5"],
    "wizard-kings/raid": ["Arrives on turn 1 or turn 3"],
    "wizard-kings/revolt": ["Deploys in the Rebel home", "must buy at least 1 of these: Castle"],
    "wizard-kings/wizard-run": ["the hexes b47, d47 and f47"],
    "wraith-king": ["◆ Sector of pile B: Volmer Keep, Rhum and An'Dar."],
}


def text_of(html):
    return " ".join(unescape(re.sub(r"(?s)<svg.*?</svg>|<style.*?</style>|<[^>]+>", " ", html)).split())


def lists_in_endings(name):
    """The members of every constant list that an ending names, directly or through the game's values."""
    _, program = pipeline.checked(sources.locate(name), sources.Files(), pipeline.AS_WRITTEN)
    ends = exits(program.routines, program.definition)
    pending, entered = [part for one in ends for part in (*one.guards, *one.command.arguments)], set()
    while pending:
        part = pending.pop()
        is_library = part.span.file.path.startswith(sources.BUNDLED_FOLDERS["dsl"])
        if isinstance(part, m.Const) and type(part.value) is tuple and table_of(part.type) and not is_library:
            yield from ((table_of(part.type).name, row) for row in part.value)
        if isinstance(part, m.Call) and part.routine not in entered:
            entered.add(part.routine)
            pending += program.body(part.routine)
        pending += [] if isinstance(part, m.Search) else m.children(part)


@pytest.mark.parametrize("name", GAMES)
def test_a_sheet_spells_out_all_that_a_group_needs(name):
    game = pipeline.load(name)
    gathered = contents(game)
    text, sections = text_of(page(gathered)), {section.heading: section for section in gathered.sections}
    assert {"Victory", "Sequence of play"} <= sections.keys()
    for words in (game.title, *MUST_SAY.get(name, ())):
        assert words in text
    victory, match = text[text.index(" Victory ") : text.index(" Sequence of play ")], Match(game)
    tags = {table.name: Tag.TABLES + number for number, table in enumerate(game.tables)}
    for table, row in lists_in_endings(name):
        assert described(match.machine, tags[table], row, 0) in (text if table == "Side" else victory)
    made = kit(game, gathered)
    assert made.groups or name == "classics/pig"
    if name.startswith("wizard-kings"):
        assert made.leaves
        require_deployment(match, gathered)


def terms_of_forces(machine, _):
    """What binds each force as things stand, by its heading on the sheet."""
    knowledge, tables = Knowledge(machine, 0), [table.name for table in machine.game.tables]
    evaluator, found = SeatEvaluator(knowledge), {}
    values = {routine.name: routine for routine in evaluator.decoded.values}

    def value(name, *arguments):
        return evaluator.working(values[name], arguments).result

    def names(hexes):
        return {knowledge.name(Tag.TABLES + tables.index("Hex"), one) for one in hexes}

    for force in knowledge.rows(tables.index("Force")):
        zone, keys = value("deploy_zone", force), ("deploy_in", "enter_by", "at_least", "at_most")
        side = knowledge.read(knowledge.field_numbers["Force.side"], [force])
        found[str(value("force_words", force))] = SimpleNamespace(
            is_deploying=knowledge.read(knowledge.field_numbers["Side.mustering"], [side]) == force,
            zone=names(zone),
            board=names(value("hexes")),
            enters=bool(value("force_enter_by", force)),
            least={value("force_at_least", force, one) for one in zone} - {0},
            most={most for one in zone if (most := value("force_at_most", force, one)) < 20},
            quotes=[value(f"force_{key}_words", force) for key in keys if value(f"force_{key}_given", force)],
        )
    return found


def require_deployment(match, gathered):
    """Bots set the game up. What bound them must be on the sheet, and their blocks in the kit."""
    labels = sights.inspect(match, None, lambda machine, _: declared(machine, gathered.board)).groups
    terms, asked = {}, None
    while match.question.name != "movement":
        if match.question.name == "deployment" and match.question != asked:
            now = sights.inspect(match, None, terms_of_forces)
            terms = {heading: one for heading, one in now.items() if one.is_deploying} | terms
        asked = match.question
        match.choose_by_bot(RANDOM)
    for heading, force in (sights.inspect(match, None, terms_of_forces) | terms).items():
        (section,) = [
            one for one in gathered.sections if heading in re.split(", each$|, | and ", one.heading)
        ]
        told = " ".join(part.text for part in section.parts if isinstance(part, Entry))
        assert ("Enters by" in told) == force.enters
        assert not [
            quote for quote in force.quotes if re.search(r"'s |\(|^the ", quote) and f" {quote}" in told
        ]
        if not (where := re.search(r"Deploys in (.*?)\.", told)):
            assert force.enters or all(", in " in row[0] for row in section.parts[0].rows[1:-1])
            continue
        named = set(re.split(", | and ", where[1]))
        assert named != {"nothing"}
        assert named == force.zone or not named <= force.board
        for words, figures in (("at least|exactly|, and", force.least), ("at most|exactly", force.most)):
            assert all(re.search(rf"(?i)({words}) {figure}\b", told) for figure in figures), (
                heading,
                figures,
            )
    in_kit = Counter()
    for cutout in (one for group in labels.values() for one in group):
        in_kit[cutout.thing.id.partition(":")[2]] += cutout.copies
    assert not Counter(match.view().fields["Block.type"].values()) - in_kit


def test_the_wraith_kings_sectors_are_marked():
    goals = scene_of(Match(pipeline.load("wraith-king")).machine, 1).goals
    assert [(goal.sign, len(goal.places)) for goal in goals if goal.sign] == [("★", 6), ("◆", 3), ("▲", 5)]


@pytest.mark.full
def test_a_new_scenario_has_its_keys_quoted_and_its_prices_told(tmp_path):
    source = """
        scenario "Ambush" extends "wizard-kings"
        board:
          | map_01 | any_map chosen by orcs |
        side elves(army: Elves, home: map_01)
        side orcs(army: Orcs)
        var den: City or none
        forces orcs:
          budget: 20
          only: [Goblin, Orc]
          deploy in: den
          at least: 2
        forces elves:
          budget: 30
          at most: 3
        rule dens "The Orcs pick a den, and pay more for Goblins":
          after prepare:
            orcs choose city in home_cities(orcs)
            den = city
          modify step_cost(side, type) + 1 when type == Goblin
        """
    sections = sights.inspect(Match(pipeline.load(write(tmp_path, source))), None, book)
    told = {one.heading: one.parts for one in sections}
    assert [part.text for part in told["Orcs"]][1:] == [
        "It may buy only these: Goblin and Orc.",
        "Deploys in the hex of the den.",
        "The fewest blocks in each are 2. ",
    ]
    assert ["Goblin", "Orcs", "2"] in [row[:3] for row in told["Blocks"][0].rows]
    assert told["Elves"][-1].text.strip() == "At least 1 block in each. At most 3 blocks in each."
