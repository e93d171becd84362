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
    finds="A log line, a `saying`, a description or the display holds a secret that a listener cannot see.",
    why="""
        That part shows as `?` to those who do not know it, which is seldom what the line was written for.
        Send the line `to` those who may know. If the figure is meant to be public, write `openly(...)` round
        it, or `show` the secret first. The same goes for a card or roll that is told and then goes straight
        into a hidden place. A line that is told only if a secret is so is kept from them altogether.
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
        from them too, or `show` the secret first, or write `openly(...)` round it.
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
        legal as far as the side knows, and test the secret once it has chosen. If it may look first,
        `show` it the secret.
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
_DISCARD = """
        table Card: ace, king
        field Side.hand: list of Card up to 2, seen by it
        procedure play:
          repeat 2: red.hand += random(Card)
          red chooses card in red.hand%s
          red.hand -= card
          draw "time"
"""
SECRET_IN_WAIT = Code(
    "secret-in-wait",
    "warning",
    finds="A choice is skipped `unless obvious`, and its options are a secret to others.",
    why="""
        At a live table, the others notice that the side was not asked. So they learn that it had only one
        option: that its cards are all alike, say.
    """,
    wrong=_DISCARD % " unless obvious",
    repaired=_DISCARD % "",
)
SECRET_IN_QUESTION = Code(
    "secret-in-question",
    "warning",
    finds="A side is asked the same question in two places, and a secret that it cannot see picks which.",
    why="""
        A person cannot tell the two apart. A bot takes the place where it is asked as seen, so it would play
        as if it knew the secret. Ask once, outside the `if` or the secret actions, and test the secret
        afterwards.
    """,
    wrong="""
        var bluffing: yes/no, seen by red
        procedure play:
          bluffing = roll(d6) > 3
          if bluffing:
            if blue agrees to "call": blue wins "called a bluff"
          else:
            if blue agrees to "call": red wins "no bluff"
          draw "folded"
    """,
    repaired="""
        var bluffing: yes/no, seen by red
        procedure play:
          bluffing = roll(d6) > 3
          if blue agrees to "call":
            if bluffing: blue wins "called a bluff"
            red wins "no bluff"
          draw "folded"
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
        what = f"the secret choice of {in_words(source)}"
    else:
        what = f"the hidden '{source.title}'"
    meant = "If it is meant to be known, 'show' it first, or write openly(...) round it."
    origin = "It is hidden here." if outlet.too_soon else "The secret comes from here."
    notes = [(origin, secret.span), ("It comes out here.", outlet.span)]
    notes += [("It is also asked here.", outlet.twin)] if outlet.twin else []
    related = [(note, at) for note, at in notes if (at.file, at.line) != (span.file, span.line)]
    if outlet.kind == "options":
        message = f"The options of a side depend on {what}, which it cannot see."
        return SECRET_IN_OPTIONS.at(span, message, f"Test it after the choice. {meant}", *related)
    if outlet.kind == "wait":
        message = f"Whether this choice is obvious depends on {what}, and all can tell if it is skipped."
        return SECRET_IN_WAIT.at(span, message, "Leave out 'unless obvious'.", *related)
    if outlet.kind == "question":
        message = f"Where a side is asked this depends on {what}, so its bot would know that secret."
        return SECRET_IN_QUESTION.at(
            span, message, "Ask in one place, and test the secret afterwards.", *related
        )
    if outlet.kind == "copy" and outlet.field is not None:
        message = f"This gives away {what}: it goes into '{outlet.field.title}', which another side sees."
        hint = f"Check the 'seen by' of '{outlet.field.name}'. {meant}"
        return SECRET_IN_FIELD.at(span, message, hint, *related)
    if outlet.field is not None:
        message = f"This gives away {what}: it goes into '{outlet.field.title}', which everyone sees."
        return SECRET_IN_FIELD.at(span, message, f"Give '{outlet.field.name}' a 'seen by'. {meant}", *related)
    hint = f"Send the line 'to' those who see it. {meant}"
    if outlet.step:
        message = f"This would give away {what}, so it is kept from those who do not know that."
    elif outlet.too_soon:
        message = f"This tells what then goes into {what}, so it shows as '?' to those who do not know it."
    else:
        message = f"This holds {what}, so it shows as '?' to those who do not know it."
    return SECRET_IN_TEXT.at(span, message, hint, *related)
