import re
from collections.abc import Iterator

from scenarist.analysis.secrecy.findings import certain_leaks
from scenarist.analysis.secrecy.leaks import Leak, Secret
from scenarist.analysis.secrecy.terms import EVERYONE
from scenarist.language.make import in_words
from scenarist.linter.code import Code
from scenarist.linter.context import Context
from scenarist.support.diagnostics import Diagnostic, Span

_TELLING = {"secretly", "log", "choose", "chooses", "agree", "agrees", "action", "put", "describe"}

SECRET_IN_TEXT = Code(
    "secret-in-text",
    "warning",
    finds="A log line, a `saying`, a description or the display tells a secret to one who cannot see it.",
    why="""
        Only a bare hidden field, such as `{side.bid}`, shows as `?`. Whatever is worked out from it, or
        kept in a name, is shown as it is. Send the line `to` those who may know, or `reveal` the secret
        first. If the figure is meant to be public while the field stays hidden, write `openly(...)` round
        it. The same goes for a card or roll that is told and then goes straight into a hidden place.
    """,
    wrong="""
        field Side.bid: 0..5, seen by it
        procedure play:
          red secretly chooses amount in 0..5
          red.bid = amount
          log "Red sets {amount} gold aside."
          draw "time"
    """,
    repaired="""
        field Side.bid: 0..5, seen by it
        procedure play:
          red secretly chooses amount in 0..5
          red.bid = amount
          log "Red sets {amount} gold aside." to red
          draw "time"
    """,
)
SECRET_IN_FIELD = Code(
    "secret-in-field",
    "warning",
    finds="A secret, or a figure worked out from one, is stored where a side that cannot see it can read it.",
    why="""
        Every player and bot can read a field that has no `seen by` or `hidden`, even if no log line or
        display shows it. A copy in a hidden field tells the secret to all who see that field. Hide the field
        from them too, or `reveal` the secret first, or write `openly(...)` round it.
    """,
    wrong="""
        table Cave: north_cave, south_cave
        var lair: Cave or none
        procedure play:
          red secretly chooses cave in Cave
          lair = cave
          draw "time"
    """,
    repaired="""
        table Cave: north_cave, south_cave
        var lair: Cave or none, seen by red
        procedure play:
          red secretly chooses cave in Cave
          lair = cave
          draw "time"
    """,
)
SECRET_IN_OPTIONS = Code(
    "secret-in-options",
    "warning",
    finds="The options of a side depend on something that it cannot see.",
    why="""
        A player learns the secret from what is offered and what is not. Offer everything that could be
        legal as far as the side knows, and test the secret once it has chosen.
    """,
    wrong="""
        table Cave: north_cave, south_cave
        field Cave.gold: 0..6, hidden
        procedure play:
          north_cave.gold = roll(d6)
          blue chooses cave in Cave where cave.gold > 0
          blue wins "gold found"
    """,
    repaired="""
        table Cave: north_cave, south_cave
        field Cave.gold: 0..6, hidden
        procedure play:
          north_cave.gold = roll(d6)
          blue chooses cave in Cave
          if cave.gold > 0: blue wins "gold found"
          red wins "gold kept"
    """,
)


def check(context: Context) -> Iterator[Diagnostic]:
    if not (context.is_first or _may_add_leaks(context)):
        return
    found: dict[object, Diagnostic] = {}
    for leak in sorted(certain_leaks(context.program), key=_order):
        secret = leak.secret
        assert isinstance(secret, Secret)
        declared = [] if isinstance(secret.source, str) else [secret.source.span]
        span = next(filter(context.owns, [leak.span, leak.outlet.span, secret.span]), None)
        # A scenario can hide what its base game tells.
        span = span or next(filter(context.owns, declared), None)
        if span is not None:
            found.setdefault((span.file, span.line, leak.outlet.kind), _diagnostic(leak, secret, span))
    yield from found.values()


def _may_add_leaks(context: Context) -> bool:
    """Whether the declarations that a further set-up brings in name a secret, or tell or offer anything."""
    words = {stored.name for stored in context.program.fields if stored.seen_by} | _TELLING
    return any(not words.isdisjoint(re.findall(r"\w+", declared.span.text)) for declared in context.new)


def _order(leak: Leak) -> list[object]:
    assert isinstance(leak.secret, Secret)
    spans = (leak.span, leak.secret.span, leak.outlet.span)
    return [EVERYONE not in leak.outlet.audience, *((span.file.path, span.start) for span in spans)]


def _diagnostic(leak: Leak, secret: Secret, span: Span) -> Diagnostic:
    outlet, source = leak.outlet, secret.source
    if isinstance(source, str):
        what, remedy = f"the secret choice of {in_words(source)}", "write"
    else:
        what, remedy = f"the hidden '{source.title}'", "'reveal' it first, or write"
    meant = f"If it is meant to show, {remedy} openly(...) round it."
    origin = "It is hidden here." if outlet.too_soon else "The secret comes from here."
    notes = [(origin, secret.span), ("It comes out here.", outlet.span)]
    related = [(note, at) for note, at in notes if (at.file, at.line) != (span.file, span.line)]
    if outlet.kind == "options":
        message = f"The options of a side depend on {what}, which it cannot see."
        return SECRET_IN_OPTIONS.at(span, message, f"Test it after the choice. {meant}", *related)
    if outlet.kind == "copy" and outlet.field is not None:
        message = f"This gives away {what}: it goes into '{outlet.field.title}', which another side sees."
        hint = f"Check the 'seen by' of '{outlet.field.name}'. {meant}"
        return SECRET_IN_FIELD.at(span, message, hint, *related)
    if outlet.field is not None:
        message = f"This gives away {what}: it goes into '{outlet.field.title}', which everyone sees."
        return SECRET_IN_FIELD.at(span, message, f"Give '{outlet.field.name}' a 'seen by'. {meant}", *related)
    who = "everyone" if EVERYONE in outlet.audience else "a side that cannot see it"
    if outlet.too_soon:
        message = f"This tells {who} what then goes into {what}."
        hint = "Tell it only to those who will see it. If it is shown on purpose, write openly(...) round it."
        return SECRET_IN_TEXT.at(span, message, hint, *related)
    hint = f"Tell it only to those who see it. {meant}"
    return SECRET_IN_TEXT.at(span, f"This gives away {what} to {who}.", hint, *related)
