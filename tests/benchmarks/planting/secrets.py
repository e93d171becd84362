"""Secrets that get out."""

from planting.game import HERE, Fault, changed, plants
from scenarist.language.types import TRUTH, Collection, Number, Ref, table_of
from scenarist.support.diagnostics import Span

SECRET = ("secret-in-text", "secret-in-field", "secret-in-options")


def leaks(game, rng, steps):
    """A rule that does something with a fact about a secret. `steps` gives its lines."""
    hooks = [r.name for r in game.program.routines if r.kind == "action" and game.sides[1:]]
    end = Span(game.linked.header.span.file, *[len(game.linked.header.span.file.text)] * 2)
    for stored in game.program.fields if hooks else []:
        kind, read = stored.type, f"thing.{stored.name}" if stored.table else stored.name
        if (
            not stored.seen_by
            or stored.keys
            or (stored.span.file not in game.linked.own and rng.random() < 0.9)
        ):
            continue
        if isinstance(kind, Ref | Collection) and table_of(kind):
            read = f"first({read})" if isinstance(kind, Collection) else read
            fact = f"{read} == first({table_of(kind).name})"
        elif isinstance(kind, Number) or kind == TRUTH:
            fact = f"not {read}" if kind == TRUTH else f"{read} > {kind.low}"
        else:
            continue
        lines = [
            f"for thing in {stored.table.name if stored.table else 'Side'}:",
            *(f"  {s}" for s in steps(fact)),
        ]
        body = "".join(f"    {line}\n" for line in lines)
        yield Fault(
            [(end, f'var rumour: yes/no\nrule gossip "Word spreads":\n  before {rng.choice(hooks)}:\n{body}')]
        )


@plants("secrets", "a secret in a public log line", *SECRET)
def in_log(game, rng):
    ways = [
        lambda fact: [f"let heard = {fact}", f'{HERE}log "They say: {{heard}}."'],
        lambda fact: [f'{HERE}log "They say: {{{fact}}}."'],
        lambda fact: [f'{HERE}if {fact}: log "There is talk of {{thing}}."'],
        lambda fact: [f'{HERE}first(Side) chooses bet in 1..2 saying "bet {{bet}} on {{{fact}}}"'],
    ]
    yield from leaks(game, rng, lambda fact: rng.choice(ways)(fact))
    # A line that shows a secret on purpose no longer says so.
    for line in game.written("log"):
        if "openly(" in line.span.text:
            yield changed(line.span, line.span.text.replace("openly(", "("))


@plants("secrets", "a secret in a public field", *SECRET)
def in_field(game, rng):
    ways = [
        lambda fact: [f"{HERE}rumour = {fact}"],
        lambda fact: [f"let heard = {fact}", f"{HERE}rumour = rumour or heard"],
    ]
    return leaks(game, rng, lambda fact: rng.choice(ways)(fact))


@plants("secrets", "a secret in a list of options", *SECRET)
def in_options(game, rng):
    ways = [
        lambda fact: [f"  {HERE}spy may choose bet in 1..2 where bet == 1 or {fact}"],
        lambda fact: [f"  let most = 3 if {fact} else 1", f"  {HERE}spy may choose bet in 1..most"],
    ]
    return leaks(game, rng, lambda fact: ["for spy in Side:", *rng.choice(ways)(fact)])
