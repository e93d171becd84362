"""A game's rules in the terminal."""

import textwrap
from collections.abc import Callable

from scenarist.cli import output
from scenarist.cli.output import say
from scenarist.runtime.narration import ending_lines
from scenarist.support.diagnostics import listing
from scenarist.table.rules.parts import Endings, Entry, Grid, Part, Section


def tell_rules(description: str, sections: list[Section], wanted: str) -> None:
    """With no words, it leaves out what a scenario has from its base game, and names those sections."""
    words, is_found = wanted.casefold().split(), False
    if description and not words:
        say(description)
    for section in (one for one in sections if words or not one.is_standing):

        def fits(text: str, heading: str = section.heading) -> bool:
            return all(word in f"all {heading} {text}".casefold() for word in words)

        if parts := [kept for part in section.parts for kept in _fitting(part, fits)]:
            say(section.heading, style="bold")
            is_found = True
        for part in parts:
            _tell(part)
    if not is_found:
        say("No rule has those words.")
    elif not words and (rest := [one.heading.lower() for one in sections if one.is_standing]):
        say(f"'rules all' adds the base game's {listing(rest)}. Or name one: 'rules {rest[0]}'.")


def _fitting(part: Part, fits: Callable[[str], bool]) -> list[Entry | Grid]:
    if isinstance(part, Endings):
        return [Entry(line) for line in ending_lines(part.lines) if fits(line)]
    if isinstance(part, Entry):
        return [part] if fits(" ".join([part.lead, part.text, *part.rulings])) else []
    kept = [n for n, row in enumerate(part.rows) if fits(" ".join([*row, *part.rulings.get(n, ())]))]
    rulings = [f"{part.rows[n][0]}: {text}" for n in kept for text in part.rulings.get(n, ())]
    return (
        [Grid([part.rows[n] for n in sorted({0, *kept})]), Entry("", rulings=tuple(rulings))] if kept else []
    )


def _tell(part: Entry | Grid) -> None:
    if isinstance(part, Grid):
        width = max(map(len, part.rows))
        output.table([row + [""] * (width - len(row)) for row in part.rows], indent="  ")
        return
    if said := f"{part.lead} {part.text}".strip():
        say(textwrap.indent(said, "  " * (1 + (part.depth or 0))))
    for ruling in part.rulings:
        say(f"    Ruling: {ruling}", style="dim")
