import re
from collections.abc import Iterator

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Word, word
from scenarist.front.syntax.row_names import name_from
from scenarist.front.typecheck import functions
from scenarist.language import tree as m
from scenarist.linter.code import Code
from scenarist.linter.context import Context
from scenarist.linter.words import Vocabulary
from scenarist.support.diagnostics import Diagnostic, Span

UNUSED = Code(
    "unused",
    "warning",
    finds="Something is declared and never used.",
    why="""
        The rule that needed it may be missing, or may use another name by mistake. A name counts as used
        if any set-up mentions it, or a test, or a scenario or module in the same folder or the one above.
        Setting it, or attaching a rule to it, is no use. A module that extends no game is a library, whose
        names are all on offer.
    """,
    wrong="""
        const turn_limit = 8
        procedure play:
          repeat 8: log "A turn passes."
          draw "time"
    """,
    repaired="""
        const turn_limit = 8
        procedure play:
          repeat turn_limit: log "A turn passes."
          draw "time"
    """,
)
_NOUNS = {"const": "constant", "var": "variable"} | {
    kind: kind for kind in ("option", "value", "procedure", "table", "grid", "piece")
}
# What the language itself calls or reads.
_IMPLICIT = ("play", ".title", ".sign")
_LET = re.compile(r"let\s+(\w+)")


def check(context: Context) -> Iterator[Diagnostic]:
    words = context.shared(Vocabulary)
    for declared in [] if words.is_library else context.new:
        if not declared.replace:
            yield from _declaration(declared, words)
    for parsed in context.linked.files if context.is_first else []:
        for variant in s.each(s.Variant, parsed.declarations if parsed.file in context.linked.own else []):
            if not (variant.declarations or variant.needs or words.is_used(variant.name)):
                yield _unused(variant.name, "The variant '{}' changes nothing.")
    yield from _locals(context)


def _unused(name: Word, message: str) -> Diagnostic:
    return UNUSED.at(name.span, message.format(name), "Use it, or remove it.")


def _declaration(declared: s.Declaration, words: Vocabulary) -> Iterator[Diagnostic]:
    kind = declared.kind
    if kind in _NOUNS and declared.name and declared.name not in _IMPLICIT:
        rows = [
            name_from(row.cells["name"].span.text, declared.name, place)
            for place, row in enumerate(s.each(s.Row, declared.children()), 1)
            if "name" in row.cells
        ]
        names = [declared.name, *rows]
        is_used = any(words.is_used(name, besides=declared.span.text) for name in names)
        if not is_used or (
            declared.name in functions.NAMES and not words.is_called(declared.name, declared.span.text)
        ):
            verb = "called" if kind == "procedure" else "used"
            yield _unused(declared.name, f"The {_NOUNS[kind]} '{{}}' is never {verb}.")
            return
    for window in declared.names if isinstance(declared, s.Roster) and kind == "windows" else ():
        if not words.is_used(window):
            yield _unused(window, "The window '{}' is never offered, so its actions cannot be taken.")
    for field in s.each(
        s.Stored, (declared, *declared.children()) if kind in ("field", "table", "piece") else ()
    ):
        is_implied = any(trait.span.text == "implied" for trait in field.traits)
        name = f".{field.name}"
        if not is_implied and name not in _IMPLICIT and not words.is_used(name):
            yield _unused(field.name, f"The {'column' if kind == 'table' else 'field'} '{{}}' is never read.")


def _locals(context: Context) -> Iterator[Diagnostic]:
    targets = {step.target for step in context.every(m.Assign)}
    read = {use.variable for use in context.every(m.Local) if use not in targets}
    for let in context.every(m.Let):
        # The checker makes some of its own, which no `let` stands for.
        if let.variable not in read and context.is_new(let.span) and (name := _LET.match(let.span.text)):
            span = Span(let.span.file, *(let.span.start + end for end in name.span(1)))
            yield _unused(word(name[1], span), "The name '{}' is never read.")
