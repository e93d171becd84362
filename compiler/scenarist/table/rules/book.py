"""Gathers all of a game's rules, in the order in which players need them."""

import re
from collections.abc import Sequence

from scenarist.language.make import in_words
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.compiled.tables import AboutRule
from scenarist.runtime.compiled.written import Source, written
from scenarist.runtime.knowledge import Knowledge
from scenarist.runtime.machine import Fault, Machine
from scenarist.support.diagnostics import Diagnostic, Place, ScenarioError, listing
from scenarist.table import figures
from scenarist.table.rules.own_sections import OwnSections
from scenarist.table.rules.parts import SEQUENCE, Endings, Entry, Grid, Part, Section, capital, sentence
from scenarist.table.scene.model import Goal
from scenarist.table.scene.reading import scene_of
from scenarist.table.why.imagining import SeatEvaluator
from scenarist.table.why.working import FAILURES

VICTORY = "Victory"
_SPELL_KEYS = ("caster", "cost", "during")
_LONGEST_TABLE = 40


def book_for_play(machine: Machine, seat: int) -> list[Section]:
    """A mistake in one `sheet` spoils only that section. A saved game's rules may be any JSON at all."""
    try:
        return book(machine, seat, is_lenient=True)
    except (*FAILURES, StopIteration):
        message, hint = (
            "This compiled game's rules in words are damaged.",
            "Compile it again from its source.",
        )
        raise ScenarioError(Diagnostic("damaged", message, Place(machine.game.title), hint)) from None


def goals_of(machine: Machine, seat: int) -> list[Goal]:
    try:
        return scene_of(machine, seat).goals
    except Fault:
        return scene_of(machine, seat, looks=False).goals


def book(machine: Machine, seat: int, is_lenient: bool = False) -> list[Section]:
    """As this seat knows a game that stands at its first decision. The caller restores the machine."""
    game, knowledge = machine.game, Knowledge(machine, seat)
    words, about = written(game), game.about
    rulings, is_scenario = words["rulings"], bool(words["sources"])
    own = OwnSections(SeatEvaluator(knowledge), rulings["forces"], is_lenient)
    opening, sequence, reference = _parted([section for one in words["sheets"] for section in own.of(one)])
    outline: list[Part] = [Entry(text, depth=depth) for depth, text in words["sequence"]]
    victory: list[Part] = [Endings(words["victory"])] if words["victory"] else []
    victory += [Entry(f"{text}.", f"{capital(name)}:") for name, text in words["terms"]]
    loose = [*rulings["own"], *(text for texts in own.forces.values() for text in texts)]
    sections = [
        *opening,
        Section("Special rules", _rules(game, own=True) if is_scenario else []),
        Section(VICTORY, [*victory, *_rulings(rulings["victory"])]),
        Section("Options and variants", _settings(game)),
        sequence or Section(SEQUENCE, outline),
        *reference,
        Section("Tables", [] if words["sheets"] else _tables(knowledge)),
        Section("Spells", _spells(knowledge), is_standing=True),
        Section("Rules", [] if is_scenario else _rules(game, own=True)),
        Section("Standing rules", _rules(game, own=False), is_standing=True),
        Section("Rulings", [Entry(text, depth=0) for text in loose]),
        Section("Standing rulings", [Entry(text, depth=0) for text in rulings["base"]], is_standing=True),
    ]
    for section in sections:
        section.is_standing &= is_scenario and section is not sequence and section not in opening
    own_credit: Source = {"title": about.title, "by": list(about.by), "rulings": []}
    credits: list[Part] = [
        Entry(" ".join([sentence("; ".join(one["by"])), *one["rulings"]]).strip(), f"{one['title']}:")
        for one in (own_credit, *words["sources"])
        if one["by"] or one["rulings"]
    ]
    return [section for section in (*sections, Section("Credits", credits)) if section.parts]


def with_goals(sections: list[Section], goals: Sequence[Goal]) -> list[Section]:
    """Spells out, below the endings, the lists that they use."""
    lists: list[Part] = [
        Entry(f"{listing(list(goal.members))}.", f"{goal.sign} {goal.title}:".strip()) for goal in goals
    ]
    return [
        Section(VICTORY, [one.parts[0], *lists, *one.parts[1:]]) if isinstance(one.parts[0], Endings) else one
        for one in sections
    ]


def _parted(sections: list[Section]) -> tuple[list[Section], Section | None, list[Section]]:
    """What comes before the sequence of play, with all that a scenario adds; that itself; and the rest."""
    by_heading: dict[str, Section] = {}
    for section in sections:
        if by_heading.setdefault(section.heading, section) is not section:
            by_heading[section.heading].parts += section.parts
    sections = list(by_heading.values())
    if (sequence := by_heading.get(SEQUENCE)) is None:
        return sections, None, []
    place = sections.index(sequence)
    later = sections[place + 1 :]
    added = [section for section in later if not section.is_standing]
    return sections[:place] + added, sequence, [section for section in later if section.is_standing]


def _rulings(texts: Sequence[str]) -> list[Part]:
    return [Entry("", rulings=tuple(texts))] if texts else []


def _rules(game: Game, own: bool) -> list[Part]:
    words = written(game)
    return [
        Entry(
            sentence(rule.description),
            f"{_title(rule)}.",
            tuple(words["rulings"]["rules"].get(rule.name, ())),
        )
        for rule in game.about.rules
        if rule.kind == "rule" and (rule.name in words["own rules"]) == own
    ]


def _title(rule: AboutRule) -> str:
    """A word keeps the capital that it has inside the description, as a name does."""
    names = {word.lower(): word for word in re.findall(r"(?<=[a-z,] )[A-Z]\w+", rule.description)}
    return capital(" ".join(names.get(word, word) for word in in_words(rule.name).split()))


def _spells(knowledge: Knowledge) -> list[Part]:
    """The game's own, and those that a section has named. With no such section, all of them."""
    game, words = knowledge.game, written(knowledge.game)
    number, table = next((n, t) for n, t in enumerate(game.tables) if t.name == "Spell")
    named = {table.rows[row - 1] for tag, row in knowledge.names if row and tag == Tag.TABLES + number}
    spells = [
        (rule, words["spells"].get(rule.name, {}))
        for rule in game.about.rules
        if rule.kind == "spell" and (rule.name in (*words["own rules"], *named) or not named)
    ]
    keys = [key for key in _SPELL_KEYS if any(key in said for _, said in spells)]
    grid = Grid([["Spell", *map(capital, keys), "Effect"]])
    for rule, said in spells:
        row = table.rows.index(rule.name) + 1 if rule.name in table.rows else 0
        title = knowledge.name(Tag.TABLES + number, row) if row else capital(in_words(rule.name))
        if rulings := words["rulings"]["rules"].get(rule.name):
            grid.rulings[len(grid.rows)] = tuple(rulings)
        grid.rows.append([title, *(said.get(key, "") for key in keys), sentence(rule.description)])
    return [grid] if spells else []


def _tables(knowledge: Knowledge) -> list[Part]:
    """The figures that the game gives its own rows, for one that has no `sheet` to tell them."""
    game, grids = knowledge.game, list[Part]()
    own = {title.rpartition(".")[0] for title in written(game).get("columns", [])}
    for number, table in enumerate(game.tables):
        if table.name not in own or table.in_play is not None or not 0 < len(table.rows) <= _LONGEST_TABLE:
            continue
        rows = {row: figures.of_row(knowledge, number, row) for row in range(1, len(table.rows) + 1)}
        if columns := list(dict.fromkeys(column for cells in rows.values() for column in cells)):
            grids.append(grid := Grid([[capital(in_words(table.name)), *map(capital, columns)]]))
            for row, cells in rows.items():
                name = knowledge.name(Tag.TABLES + number, row)
                grid.rows.append([name, *(str(cells.get(column, "?")) for column in columns)])
    return grids


def _settings(game: Game) -> list[Part]:
    about = game.about
    chosen = [(name, in_words(str(one.value)), one.description) for name, one in about.options_in_use.items()]
    chosen += [
        (name, "in play" if one.on else "off", one.description) for name, one in about.variants.items()
    ]
    return [Entry(sentence(text), f"{capital(in_words(name))}: {value}.") for name, value, text in chosen]
