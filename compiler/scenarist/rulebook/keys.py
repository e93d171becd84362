"""Lets a sheet quote a force's keys, where what they come to hangs on choices that are yet to be made."""

from dataclasses import replace

from scenarist.language import make
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import TEXT, TRUTH
from scenarist.rulebook.prose import Prose


def with_keys_in_words(program: Program) -> Program:
    """What sets `force_KEY` for a whole force also sets `force_KEY_words` and `force_KEY_given`."""
    values = {routine.name: routine for routine in program.routines if routine.name.startswith("force_")}
    prose, worded = Prose(program), dict[m.Routine, m.Definition]()
    for name, quoting in values.items():
        stem, _, ending = name.rpartition("_")
        key, definition = values.get(stem), program.definition(quoting)
        if (
            not key
            or not key.parameters
            or (ending, quoting.result) not in (("words", TEXT), ("given", TRUTH))
        ):
            continue
        force = key.parameters[0]
        if [one.type for one in quoting.parameters] != [force.type]:
            continue
        quoted = [
            replace(
                one,
                when=_renamed(one.when, force, quoting.parameters[0]),
                value=make.truth(True, one.span)
                if ending == "given"
                else make.text(one.span, prose.words(one.value)),
            )
            for one in program.clauses(key)
            if one.kind == "=" and one.value is not None and m.mentions(one.when) <= {force}
        ]
        worded[quoting] = replace(definition, clauses=(*quoted, *definition.clauses))
    return program.defining(worded)


def _renamed(test: m.Expr, old: m.Variable, new: m.Variable) -> m.Expr:
    return m.rewritten(
        test,
        lambda part: (
            replace(part, variable=new) if isinstance(part, m.Local) and part.variable is old else part
        ),
    )
