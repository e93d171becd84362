"""The parts of a target that apply only in some set-ups, and set-ups that may reach them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from scenarist.front.link.claims import THING
from scenarist.front.link.gather import Gathered
from scenarist.front.link.setup import Figure, Settings, Setup
from scenarist.front.syntax import constructs as s
from scenarist.support.diagnostics import Span

_MOST_VALUES_TRIED = 12


@dataclass
class Branches:
    # The target's own variants and conditions that apply now.
    taken: set[Span] = field(default_factory=set)
    # Set-ups that differ from this one by a variant, or by an option that a condition tests.
    changes: list[Setup] = field(default_factory=list)


def branches(found: Gathered, settings: Settings, values: dict[str, list[Figure]]) -> Branches:
    conditions = [entry for entry in found.conditions if entry[0].span.file in found.own]
    variants = {
        name: made for name, made in settings.declared_variants.items() if made.span.file in found.own
    }
    taken = {condition.span for condition, holds in conditions if holds}
    taken |= {variant.span for name, variant in variants.items() if settings.variants[name]}
    tested = {
        settings.names.meant(THING, name.word)
        for condition, _ in conditions
        for name in s.each(s.Name, condition.when.walk())
    }

    def changes() -> Iterator[Setup]:
        for name, is_on in settings.variants.items():
            if not is_on and (name in variants or name in tested):
                yield Setup(variants=(str(name),))
        for name, all_values in values.items():
            few = all_values if len(all_values) <= _MOST_VALUES_TRIED else [all_values[0], all_values[-1]]
            yield from (Setup(options=((name, str(value)),)) for value in few if name in tested)

    return Branches(taken, list(changes()))
