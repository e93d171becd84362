"""Each file here is a Wizard Kings scenario with its faults as printed. Lint finds them all, and no more."""

from pathlib import Path

import pytest

from scenarist import pipeline

HERE = Path(__file__).parent
NO_LAST_TURN = ("check-last-turn-set", "when last_turn", "needs a last turn, and none is set")
NO_DEFENCE = ("cannot-win", "victory:", "'defender' can never win")

# The code, a piece of the line that is blamed, and a piece of the message with its hint.
ERRATA = {
    "arrival": [
        (
            "check-own-ground",
            "cities_of(map_12)",
            "Barbarians: this force deploys on map 12, where they own no",
        ),
        ("check-own-ground", "cities_of(map_09)", "Dwarves: this force deploys on map 9, where they own no"),
        NO_LAST_TURN,
    ],
    "booty-raid": [
        ("check-row-value", "| Troll", "valued at 16 gold, but its blocks cost 12"),
        ("check-row-value", "| Goblin", "valued at 24 gold, but its blocks cost 8"),
        ("check-row-value", "| Castle | 3     | 3", "valued at 16 gold, but its blocks cost 18"),
        ("check-force-total", "total: 106", "106 gold, but the rows add to 112 and the blocks cost 94"),
        ("result-gap", "by booty", "no result when booty is 0."),
    ],
    "booty-raid-kord": [("unknown-name", "kord", "no City called 'kord'. Did you mean 'koro'?")],
    "civil-war": [("unknown-name", "federalists", "Choose from unionists and separatists")],
    "gold-train": [
        ("refused", "modify home_choices", "3 sides must pick different homes out of 2 maps"),
        ("refused", "modify home_choices", "5 sides must pick different homes out of 4 maps"),
    ],
    "if-an-orc-dies": [
        ("check-row-value", "| Castle | 4", "valued at 16 gold, but its blocks cost 8"),
        ("check-row-value", "| Castle | 2", "valued at 16 gold, but its blocks cost 8"),
        ("check-force-total", "total: 62", "rows add to 78 gold, not to the total of 62"),
        ("check-row-value", "| Ogre", "valued at 20 gold, but its blocks cost 24"),
        ("check-force-total", "total: 94", "given as 94 gold, but the blocks cost 98"),
        NO_LAST_TURN,
    ],
    "moons-of-tarkune": [
        ("unknown-name", "| light_moons", "no Spell called 'moons_of_light'"),
        ("unknown-name", "| war_moons", "no Spell called 'moons_of_war'"),
    ],
    "neutral-buffer-zone": [NO_LAST_TURN],
    "raid": [
        NO_DEFENCE,
        ("last-turn-gap", "when last_turn", "when points is at most 9"),
        ("last-turn-gap", "when last_turn", "when points is at most 11"),
        NO_LAST_TURN,
    ],
    "revolt": [NO_LAST_TURN],
    "surprise-attack": [NO_DEFENCE, ("last-turn-gap", "when last_turn", "city_gold(attacker) is at most 9")],
    "total-war": [("missing-entry", "set undead_farms.armies", "no entry for Feudals")],
    "wizard-run": [
        ("check-on-board", "deploy in:", "no map 3 on this board, which has map 1, map 4 and map 2"),
    ],
}
QUICK = ("booty-raid", "booty-raid-kord", "if-an-orc-dies", "wizard-run", "raid")


def test_every_file_is_listed():
    assert {path.stem for path in HERE.glob("*.scn")} == set(ERRATA)


@pytest.mark.parametrize(
    "slug", [slug if slug in QUICK else pytest.param(slug, marks=pytest.mark.full) for slug in ERRATA]
)
def test_lint_finds_what_was_printed(slug):
    path = HERE / f"{slug}.scn"
    lines, found = path.read_text().splitlines(), pipeline.lint(path)
    assert [one.code for one in found] == [code for code, _, _ in ERRATA[slug]]
    for one, (_, line, words) in zip(found, ERRATA[slug], strict=True):
        assert Path(one.place.file) == path
        assert line in lines[one.place.line - 1]
        assert words in f"{one.message} {one.hint}"
