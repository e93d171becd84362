"""Proves that options are only ever figures in play, so that their values need not be checked one by one."""

from scenarist.front.link.linker import Linked
from scenarist.front.syntax import constructs as s
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import NUMBER, Number
from scenarist.support.diagnostics import Span


def are_plain_figures(linked: Linked, program: Program) -> bool:
    """`program` is unfolded, and reads `linked.varied` from cells. When in doubt, this says no."""
    kinds = {one.name: one.type for one in program.varying if isinstance(one.type, Number)}
    # The engine knows its limit by name, so the sources need not mention it.
    if sorted(one.title for one in program.varying) != sorted(kinds.keys() - {"decision_limit"}):
        return False
    mentions = {
        part.span: kinds[part.word]
        for declared in {*linked.written, *linked.declarations}
        for part in declared.walk()
        if isinstance(part, s.Name) and part.word in kinds
    }
    for node, bound in linked.bounds.items():
        for span in (part.span for part in node.walk() if part.span in mentions):
            ends = mentions[span].low, mentions[span].high
            if span != node.span or any(bound.broken_by(end, end, span) for end in ends):
                return False
    return kinds.keys() == set(linked.varied) and mentions.keys() <= _plain_reads(
        program, bool(linked.bounds)
    )


def _plain_reads(program: Program, has_bounds: bool) -> set[Span]:
    found: set[Span] = set()

    def scan(part: m.Node) -> list[Span] | None:
        """If it could be worked out beforehand: the reads of options in it that are yet to be judged."""
        if isinstance(part, m.Read) and part.field in program.varying:
            return [part.span]
        inner = [scan(child) for child in m.held(part, part.BRANCHES)]
        reads = [span for spans in inner for span in spans or ()]
        has_meaning = isinstance(part, m.Builtin) and (part.op.meaning or part.op is ops.LOOKUP)
        if None not in inner and (has_meaning or isinstance(part, _FOLDED)):
            # Anything but a sum could be an error for some value, or rule out a branch.
            return reads if isinstance(part, m.Binary) and isinstance(part.type, Number) else []
        if isinstance(part, _TAKING_FIGURES) or (isinstance(part, m.Assign) and part.operator != "="):
            found.update(reads)
        return None

    for routine, definition in program.definitions.items():
        # A result's range may be taken from the option's, and may then break a bound.
        if not (has_bounds and isinstance(routine.result, Number) and routine.result != NUMBER):
            scan(definition)
    for root in (*program.actions, *program.decides, *program.tactics):
        scan(root)
    return found


_FOLDED = (m.Const, m.Binary, m.Convert, m.Conditional)
_TAKING_FIGURES = (m.Binary, m.Builtin, m.Call, m.Clause, m.Return)
