"""Checks `check` declarations, the statements that report, and the questions that a check may ask."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

from scenarist import build
from scenarist import model as m
from scenarist.check import calls, expressions, statements
from scenarist.check.convert import mismatch
from scenarist.check.endings import exits
from scenarist.check.scope import Scope
from scenarist.check.symbols import Symbols
from scenarist.diagnostics import Span, error
from scenarist.syntax.tree import Node, Record, Word
from scenarist.types import NOTHING, NUMBER, Ref, SetOf, Table, table_of

QUESTIONS = ("mentioned", "objectives", "threshold", "changed")
_ENDING_PARTS: WeakKeyDictionary[Symbols, list[tuple[m.Part, Span]]] = WeakKeyDictionary()
# Where each kind of declaration keeps the figure that `set` changes.
_FIGURES = {"const": "is", "var": "start", "value": "body"}


def declared_check(symbols: Symbols, declared: Record) -> m.Check:
    """Comes after the rules and the endings, which a check may ask about."""
    routine = m.Routine(str(declared["name"]), declared["name"].span, "procedure")
    scope = Scope(symbols, routine=routine, in_check=True)
    scope.note_assignments(declared["body"])
    routine.body = statements.block(scope, declared["body"])
    set_up = _set_up(symbols, declared["after"]) if "after" in declared else None
    if not any(node.kind in ("refuse", "warn") for node in declared["body"].walk()):
        raise error("missing", routine.span, "This check reports nothing.", "Add a 'warn' or a 'refuse'.")
    return m.Check(routine, str(declared["description"]), set_up)


def _set_up(symbols: Symbols, name: Word) -> m.Routine:
    if name not in symbols.callables:
        hint = "Name the procedure that sets the game up."
        raise symbols.unknown(name, f"There is no procedure '{name}'.", symbols.callables, hint)
    routine = symbols.callables[name].get()
    if routine.kind != "procedure" or routine.parameters or routine.result:
        hint = "Name a procedure that takes nothing and gives nothing."
        raise error("misplaced", name.span, f"A check cannot run after '{name}'.", hint)
    return routine


def complaint(scope: Scope, node: Node) -> m.Statement:
    """`refuse` or `warn`. Its arguments are the message, and then the things that it is about."""
    words, about, advice = node.parts
    if node.kind == "warn" and not scope.in_check:
        raise error("misplaced", node.span, "'warn' belongs in a 'check'.", "Use 'log' to tell what happens.")
    scope.may(node.kind, node.span)
    arguments = [expressions.shown(scope, words)]
    with scope.pure("'about'"):
        arguments += [_subject(scope, thing) for thing in (about.parts if about else ())]
    severity = None if not scope.in_check else "warning" if node.kind == "warn" else "error"
    detail = m.Complaint(str(advice), severity)
    return m.Perform(node.span, build.command("refuse", node.span, *arguments, detail=detail))


def _subject(scope: Scope, node: Node) -> m.Expr:
    thing, name = expressions.expression(scope, node), node.parts[0]
    if node.kind == "name" and name not in scope.names and (declared := _figure(scope.symbols, name)):
        figure = declared.get(_FIGURES[declared["kind"]], declared)
        return m.Builtin(NOTHING, figure.span, "written here", [])
    if node.kind == "call" and name == "threshold" and isinstance(thing, m.Const):
        return m.Builtin(NOTHING, thing.span, "written here", [])
    is_row = isinstance(thing.type, Ref) and thing.type.table.kind == "table"
    if not is_row and not isinstance(thing, m.Read | m.Call):
        raise mismatch(thing, "a row of a table, a field, a value or a constant", "'about'")
    return thing


def _figure(symbols: Symbols, name: str) -> Record | None:
    """The declaration of a constant, an option, a variable or a value without parameters."""
    for declared in symbols.linked.declarations:
        if declared["kind"] in _FIGURES and declared["name"] == name and not declared.get("parameters"):
            return declared
    return None


def question(scope: Scope, node: Node) -> m.Const:
    """These ask about the scenario's text, so their answers are constants."""
    symbols, asked = scope.symbols, node.parts[0]
    argument = calls.matched(node, ["name"], ["name"])["name"]
    if argument.kind != "name":
        example = "City" if asked in ("mentioned", "objectives") else "score"
        raise error("call", argument.span, f"'{asked}' takes a bare name.", f"Write {asked}({example}).")
    name = argument.parts[0]
    if asked in ("mentioned", "objectives"):
        table = symbols.sized(symbols.table(name))
        named = (row for home, row in symbols.mentions if home is table)
        rows = named if asked == "mentioned" else _objectives(symbols, table)
        return m.Const(SetOf(table), node.span, tuple(sorted(set(rows))))
    groups = (symbols.constants, symbols.fields[None], symbols.figures, symbols.callables)
    meanings: list[object] = [group[name].get() for group in groups if name in group]
    if not meanings:
        known = [known for group in groups for known in group]
        raise symbols.unknown(name, f"Nothing is called '{name}'.", known, "Name a value or a variable.")
    if asked == "changed":
        return build.truth(_is_changed(symbols, name, meanings), node.span)
    figure, span = max(_thresholds(symbols, meanings), key=lambda one: one[0], default=(0, node.span))
    return m.Const(NUMBER, span, figure)


def _is_changed(symbols: Symbols, name: str, meanings: list[object]) -> bool:
    return any(isinstance(meaning, m.Routine) and meaning.clauses for meaning in meanings) or any(
        declared.get("name") == name
        and ("replaces" in declared or (declared["kind"] == "setting" and "field" not in declared))
        for declared in symbols.linked.written
    )


def _ending_parts(symbols: Symbols) -> list[tuple[m.Part, Span]]:
    """All that the endings test, each with the nearest place of the target's own that leads to it.

    Of the values that they call, those without parameters and the target's own are looked into.
    """
    if symbols in _ENDING_PARTS:
        return _ENDING_PARTS[symbols]
    parts, own, seen = _ENDING_PARTS.setdefault(symbols, []), symbols.linked.own, set[m.Routine]()

    def gather(whole: m.Part, outer: Span) -> None:
        for part in m.walk(whole):
            span = part.span if part.span.file in own else outer
            parts.append((part, span))
            routine = part.routine if isinstance(part, m.Call) and part.routine not in seen else None
            if routine and (not routine.parameters or routine.span.file in own):
                seen.add(routine)
                for step in routine.body:
                    gather(step, span)

    for one in exits(symbols.routines):
        for tested in (*one.guards, one.winners, one.measure):
            if tested is not None:
                gather(tested, one.span)
    return parts


def _objectives(symbols: Symbols, table: Table) -> Iterator[int]:
    for part, span in _ending_parts(symbols):
        if isinstance(part, m.Const) and table_of(part.type) is table and part.value:
            if isinstance(part.value, tuple):
                yield from part.value
            elif isinstance(part.value, int):
                if span.text == table.rows[part.value - 1] and span.file in symbols.linked.own:
                    symbols.mentions[table, part.value] = span
                yield part.value


def _thresholds(symbols: Symbols, meanings: list[object]) -> Iterator[tuple[int, Span]]:
    for part, span in _ending_parts(symbols):
        if not isinstance(part, m.Binary):
            continue
        for measure, figure, signs in ((part.left, part.right, ">"), (part.right, part.left, "<")):
            is_asked = part.operator in (signs, f"{signs}=", "==") and _measured(measure) in meanings
            if is_asked and isinstance(figure, m.Const) and isinstance(figure.value, int):
                yield figure.value + (part.operator == signs), span


def _measured(measure: m.Expr) -> object:
    """The value or variable that is read, counted or summed."""
    match measure:
        case m.Call():
            return measure.routine
        case m.Read():
            return measure.field
        case m.Builtin(name="count" | "sum", arguments=[inner]) | m.Convert(value=inner):
            return _measured(inner)
        case m.Query(each=m.Expr() as inner):
            return _measured(inner)
    return None
