from collections.abc import Iterator
from pathlib import Path

from scenarist.front.link.claims import family_of
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.parser import Parsed
from scenarist.linter.code import Code
from scenarist.linter.companions import companions
from scenarist.linter.context import Context
from scenarist.linter.words import words_in
from scenarist.support.diagnostics import Diagnostic

REPLACED_TWICE = Code(
    "replaced-twice",
    "warning",
    finds="Two lines set or replace the same thing.",
    why="""
        Only the later one counts, so a change to the earlier one does nothing. It is reported within one
        file and its parts, and between two modules that know nothing of each other. A scenario, variant or
        `when` block may overrule what it builds on.
    """,
    wrong="""
        const turn_limit = 10
        set turn_limit = 8
        set turn_limit = 12
    """,
    repaired="""
        const turn_limit = 10
        set turn_limit = 12
    """,
)
Thing = tuple[str, str]


def check(context: Context) -> Iterator[Diagnostic]:
    for group in context.shared(companions):
        seen: dict[Thing, s.Declaration] = {}
        for declared in group:
            if thing := _replaced(declared):
                if earlier := seen.get(thing):
                    message = f"{thing[1]} is {'set' if declared.kind == 'setting' else 'given'} twice."
                    first = ("This one has no effect.", earlier.span)
                    yield REPLACED_TWICE.at(declared.span, message, "Remove one of the two.", first)
                seen[thing] = declared
    yield from _between_modules(context)


def _replaced(declared: s.Declaration) -> Thing | None:
    """The family and the name of what a declaration takes the place of."""
    match declared:
        case s.Section(kind="display") | s.Board():
            return declared.kind, f"The {declared.kind}"
        case s.Setting():
            return "thing", f"'{'.'.join(filter(None, (declared.name, declared.field)))}'"
    if not declared.replace or not (named := family_of(declared)):
        return None
    owner = f"{declared.table}." if isinstance(declared, s.Stored) and declared.table else ""
    return named[0], f"'{owner}{named[1]}'"


def _between_modules(context: Context) -> Iterator[Diagnostic]:
    files = context.linked.files
    own = [
        declared for parsed in files if parsed.file in context.linked.own for declared in parsed.declarations
    ]
    uses = {Path(d.source).stem: d for d in s.each(s.Import, own) if d.how == "use"}
    settled = {_replaced(declared) for declared in own}
    seen: dict[Thing, tuple[Parsed, s.Declaration]] = {}
    for module in (
        parsed for parsed in files if _stem(parsed) in uses and parsed.file not in context.linked.own
    ):
        builds_on = {Path(name).stem for _, name in words_in(module.file.text).imports}
        for thing, part in _replacements(module):
            other, earlier = seen.get(thing, (module, part))
            if other is not module and _stem(other) not in builds_on and thing not in settled:
                message = (
                    f"'{_stem(other)}' and '{_stem(module)}' both replace {thing[1].replace('The', 'the')}."
                )
                notes = ("This one has no effect.", earlier.span), ("This one applies.", part.span)
                hint = "Use only one of them, or say in this file what it should be."
                yield REPLACED_TWICE.at(uses[_stem(module)].span, message, hint, *notes)
            seen[thing] = module, part


def _stem(parsed: Parsed) -> str:
    return Path(parsed.file.path).stem


def _replacements(module: Parsed) -> Iterator[tuple[Thing, s.Declaration]]:
    for declared in module.declarations:
        if thing := _replaced(declared):
            yield thing, declared
        for clause in s.each(s.Hook, declared.clauses):
            always_replaces = clause.moment == "instead of" and not clause.when
            if always_replaces and all(node.kind != "proceed" for node in clause.body.walk()):
                yield ("call", f"'{clause.on}'"), clause
