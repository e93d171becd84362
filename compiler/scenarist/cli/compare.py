"""The `compare` command."""

from collections.abc import Sequence
from math import ceil, log10
from textwrap import fill
from typing import Annotated

from scenarist import pipeline
from scenarist.balance.batches import Job
from scenarist.balance.changes import Change, Part, changes
from scenarist.balance.comparison import comparison, faults, points
from scenarist.balance.data import ComparisonData, OutcomeData
from scenarist.balance.pairs import Pairs
from scenarist.balance.shares import percent
from scenarist.balance.simulation import in_the_quickest_build
from scenarist.bots.seats import bots_for, seat_and_bot
from scenarist.cli import flags, output, simulate
from scenarist.cli.parameters import Argument, Group, Option
from scenarist.cli.seating import noted
from scenarist.front.link.setup import Setup
from scenarist.matches.match import seed_or_any
from scenarist.support.diagnostics import UsageError, listing

_WIDTH = 100
_MOST_ROWS = 12
_SHARES: dict[str, tuple[Part, ...]] = {"Wins": ("wins", "results"), "Endings": ("endings",)}
_MEANS: dict[str, tuple[Part, ...]] = {"In a finished game": ("length", "scores", "figures")}
_MANY: tuple[Part, ...] = ("counts", "uses")


def _change(
    after_option: Annotated[Sequence[str], Option(metavar="NAME=VALUE", help="The change: an option.")] = (),
    after_variant: Annotated[Sequence[str], Option(metavar="NAME", help="The change: a variant on.")] = (),
    after_use: Annotated[Sequence[str], Option(metavar="MODULE", help="The change: a module added.")] = (),
    after_without: Annotated[Sequence[str], Option(metavar="RULE", help="The change: a rule dropped.")] = (),
) -> Setup:
    return flags.setup(after_option, after_variant, after_use, after_without)


def compare(
    before: flags.Target,
    setup: flags.SetUp,
    change: Annotated[Setup, Group(_change)],
    after: Annotated[str | None, Argument(help="The changed game; by default, the same target.")] = None,
    after_bot: Annotated[Sequence[str], Option(metavar="[SEAT=]BOT", help="The change: another bot.")] = (),
    games: Annotated[int, Option(within=(1, 2**50), help="How many to play of each.")] = 2000,
    jobs: flags.Jobs = None,
    scheduler: flags.Scheduler = None,
    seed: flags.Seed = None,
    bot: flags.Bots = (),
    engine: flags.Engine = "wasm",
    max_decisions: flags.MaxDecisions = None,
    as_json: flags.Json = False,
) -> None:

    if after is None and setup.joined(change) == setup and not after_bot:
        raise UsageError(
            "There is nothing to compare it with. Name a second game, or give the change with "
            "--after-option, --after-variant, --after-use, --after-without or --after-bot. "
            "The other flags set up both games."
        )
    chosen_seed = seed_or_any(seed)
    sides = [(before, setup, bot), (after or before, setup.joined(change), _reseated(bot, after_bot))]

    def play(knows: bool) -> Pairs:
        def job(target: str, setup: Setup, bots: Sequence[str]) -> Job:
            game = noted(pipeline.load(target, pipeline.seating(setup, bots), surveyed=True, knows=knows))
            return Job(game, chosen_seed, engine, bots_for(game, bots), max_decisions)

        pairs = Pairs(job(*sides[0]), job(*sides[1]))
        with simulate.workers(jobs, scheduler) as spread, output.progress("Playing both", games) as advance:
            pairs.play(games, spread, advance)
        return pairs

    pairs = in_the_quickest_build([*bot, *after_bot], play)
    found = changes(pairs)
    data = comparison(pairs, found)
    if as_json:
        output.as_json(data)
    else:
        runs = zip(sides, (pairs.before, pairs.after), strict=True)
        _show(pairs, found, data, [simulate.settings_of(side[0], side[1], run.job) for side, run in runs])
        for one in faults(pairs):
            output.diagnostic(one)
    simulate.leave(pairs.interrupted, pairs.trouble, failed=bool(data["diagnostics"]))


def _reseated(bots: Sequence[str], instead: Sequence[str]) -> list[str]:
    """A bot for every seat replaces them all, and one for a seat replaces that seat's."""
    seats = {seat_and_bot(words)[0] for words in instead}
    kept = [words for words in bots if not seats & {"", seat_and_bot(words)[0]}]
    return [*kept, *instead]


def _show(pairs: Pairs, found: list[Change], data: ComparisonData, settings: list[str]) -> None:
    titles = " and ".join(dict.fromkeys([data["before"]["title"], data["after"]["title"]]))
    played = f"{output.plural(pairs.games, 'game')} of each, seed {data['seed']}"
    output.say(f"{titles}: {played}{', stopped early' * pairs.interrupted}", style="bold")
    output.table(zip(("before", "after"), settings, strict=True), indent="  ")
    output.say(f"\n{fill(data['verdict']['sentence'], _WIDTH, break_on_hyphens=False)}", style="bold")
    for caution in data["verdict"]["cautions"]:
        output.say(caution)
    if not pairs.games:
        return
    rows, others = list[Sequence[str]](), [change for change in found if change.name.part in _MANY]
    for heading, parts in (_SHARES | _MEANS).items():
        rows += _section(heading, [one for one in found if one.name.part in parts], heading in _SHARES)
    clear = sorted((change for change in others if change.is_clear), key=lambda change: change.size.chance)
    rows += _section("Times a game", clear[:_MOST_ROWS], in_points=False)
    output.table(rows, right=(1, 2, 3))
    if hidden := len(others) - len(clear[:_MOST_ROWS]):
        changed = f"{len(clear[_MOST_ROWS:]) or 'none'} of them clearly changed"
        output.say(f"\n--json has {output.plural(hidden, 'more count')} of actions and tracks, {changed}.")
    if any(row[-1] == "perhaps" for row in rows):
        output.say("\nOne interval in twenty leaves out 0 by luck. Only a 'clear' change is beyond that.")
    alike = percent(pairs.alike / pairs.games)
    output.say(f"\n{alike} of the seeds gave the same result, in as many decisions, before and after.")
    if example := data["example"]:
        old, new = _outcome(example["before"]), _outcome(example["after"])
        output.say(f"This one went from {old} to {new}:")
        for words in settings:
            output.say(f"  scenarist run {words} --seed {example['seed']}")


def _outcome(outcome: OutcomeData) -> str:
    words = {"win": f"a win for {listing(outcome['winners'])}", "unfinished": "no end", "loss": "no winner"}
    ending = f" ({outcome['ending']})" if outcome["ending"] else ""
    return words.get(outcome["outcome"], f"a {outcome['outcome']}") + ending


def _section(heading: str, changes: list[Change], in_points: bool) -> list[Sequence[str]]:
    # A side that never has any of a tracked figure needs no row.
    shown = [one for one in changes if one.name.part != "figures" or one.size.before or one.size.after]
    head = [[""] * 6, [heading, "before", "after", "points" if in_points else "change", "95% interval", ""]]
    return [*head, *(_row(change, in_points) for change in shown)] if shown else []


def _row(change: Change, in_points: bool) -> list[str]:
    size = change.size
    # Enough places to show the interval's width.
    places = min(4, max(1, ceil(1 - log10(size.high - size.low or 1))))
    levels = [percent(one) if in_points else f"{one:z,.{places}f}" for one in (size.before, size.after)]
    shift, low, high = (
        points(one) if in_points else f"{one:+z,.{places}f}" for one in (size.difference, size.low, size.high)
    )
    mark = "clear" if change.is_clear else "perhaps" if change.is_hinted else ""
    return [f"  {change.title}", *levels, shift, f"{low} to {high}", mark]
