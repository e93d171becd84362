"""Keeps `knows` out of the rules. Only some builds keep what a side remembers, and all must play alike."""

from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.support.diagnostics import Report, Span, error

_HINT = (
    "Use 'sees' here. "
    "'knows' is for a strategy, a guess, a test, a describe, the display, a look or a log line."
)


def require_memory_free(program: Program, report: Report) -> None:
    seen = _ruling_routines(program)
    roots: list[m.Node] = [*map(program.definition, seen), *program.windows.values()]
    roots += [*program.actions, *program.decides, *program.tracks]
    # Each with the call by which the rules first come to it, if it stands in a value.
    pending: list[tuple[m.Node, Span | None]] = [(root, None) for root in roots]
    for part, call in pending:
        inner = m.children(part)
        match part:
            case m.Builtin(op=ops.LOG):
                inner = inner[1:]
            case m.Builtin(op=ops.KNOWS):
                related = [("They come to it from here.", call)] if call else []
                message = "The rules cannot depend on what a side remembers."
                report.add(error("misplaced", part.span, message, _HINT, *related))
            case m.Call(routine=routine) if routine not in seen:
                seen[routine] = None
                origin = (call or part.span) if routine.kind == "value" else None
                pending.append((program.definition(routine), origin))
        pending += [(child, call) for child in inner]


def _ruling_routines(program: Program) -> dict[m.Routine, None]:
    """Those that the engine runs by itself, other than to tell, draw or advise."""
    routines = [program.play, program.settle, *program.invariants, *program.sheets, *program.checked]
    routines += [program.scoring, *program.kits]
    routines += [one.routine for one in program.actions]
    # A test may ask, but the procedures that it calls are rules.
    called = (part.routine for part in program.parts_of_tests() if isinstance(part, m.Call))
    routines += [routine for routine in called if routine.kind not in ("script", "value")]
    return dict.fromkeys(filter(None, [*routines, *(stored.seen_by for stored in program.fields)]))
