"""The part of a game that its own checks can reach, with a digest to tell whether an edit touched it."""

import hashlib
import io
import pickle
from dataclasses import replace
from typing import NamedTuple

from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.support.diagnostics import SourceFile, Span


class Excerpt(NamedTuple):
    program: Program
    # Of all that decides whether the checks find anything. Of a place, that is only whose file it is in.
    digest: str


def excerpt(program: Program) -> Excerpt:
    """One traversal gives both, so the excerpt holds no code that the digest leaves out."""
    met: list[m.Routine | m.Window] = []

    def routine(one: m.Routine) -> tuple[type, tuple[object, ...]]:
        met.append(one)
        return tuple, (tuple(vars(one).values()),)

    def offer(one: m.Offer) -> tuple[type, tuple[object, ...]]:
        met.append(one.window)
        return one.__reduce__()

    written = io.BytesIO()
    pickler = pickle.Pickler(written)
    pickler.dispatch_table = {
        Span: lambda span: (tuple, ((span.file,),)),
        SourceFile: lambda file: (tuple, ((file.path, file in program.own),)),
        m.Routine: routine,
        m.Offer: offer,
    }
    pickler.dump((program.tables, program.fields, program.decision_limit, program.has_strategy))
    pickler.dump((program.checks, program.settle, program.display, program.describers))
    pickler.dump(sorted((table.name, row) for table, row in program.mentions))
    # Definitions are written one after another, since chains of calls can be deeper than pickle may go.
    for one in met:
        if isinstance(one, m.Window):
            pickler.dump(program.menus[one])
        else:
            pickler.dump((program.definitions.get(one), program.action_of.get(one)))
    kept = set(met)
    part = replace(
        program,
        definitions={routine: one for routine, one in program.definitions.items() if routine in kept},
        actions=tuple(action for action in program.actions if action.routine in kept),
        windows={window: test for window, test in program.windows.items() if window in kept},
        decides=tuple(
            one for one in program.decides if kept.intersection(program.action_of[one.action].windows)
        ),
        tactics=tuple(one for one in program.tactics if kept.intersection(one.windows)),
        routines=tuple(one for one in program.routines if one in kept),
        tracks=(),
        phrases={},
    )
    return Excerpt(part, hashlib.sha256(written.getvalue()).hexdigest())
