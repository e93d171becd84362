"""Whether a change mattered, as the data that `compare --json` prints."""

from math import ceil

from scenarist.balance.changes import Change, Part
from scenarist.balance.data import (
    ChangeData,
    ComparisonData,
    ComparisonKind,
    ComparisonVerdictData,
    PairData,
    RunData,
)
from scenarist.balance.pairs import Outcome, Pairs, Run
from scenarist.balance.shares import percent
from scenarist.balance.verdict import bots_in_words
from scenarist.runtime.compiled.game import game_seed
from scenarist.support.diagnostics import Diagnostic, listing

# A change in a share that is smaller than this seldom matters at the table.
_SMALL = 0.02


def comparison(pairs: Pairs, changes: list[Change]) -> ComparisonData:
    def by_name(part: Part) -> dict[str, ChangeData]:
        return {change.name.name: _data(change) for change in changes if change.name.part == part}

    def by_both(part: Part) -> dict[str, dict[str, ChangeData]]:
        found: dict[str, dict[str, ChangeData]] = {}
        for change in changes:
            if change.name.part == part:
                found.setdefault(change.name.name, {})[change.name.of or "all"] = _data(change)
        return found

    results = by_both("results")
    return {
        "games": pairs.games,
        "seed": pairs.after.job.seed,
        "before": _run(pairs.before),
        "after": _run(pairs.after),
        "verdict": _verdict(pairs, changes),
        "alike": pairs.alike,
        "changes": by_name("wins"),
        "automata": {side: found["automaton"] for side, found in results.items() if "automaton" in found},
        "results": {kind: found["all"] for kind, found in results.items() if "all" in found},
        "endings": by_name("endings"),
        "length": by_name("length").get("decisions"),
        "scores": by_name("scores"),
        "figures": by_both("figures"),
        "counts": by_both("counts"),
        "uses": by_both("uses"),
        "example": _example(pairs, changes),
        "seconds": pairs.seconds,
        "interrupted": pairs.interrupted,
        "diagnostics": [one.to_json() for one in faults(pairs)],
    }


def faults(pairs: Pairs) -> list[Diagnostic]:
    met = [*pairs.after.ledger.summary().diagnostics, *pairs.before.ledger.summary().diagnostics]
    return list({(one.code, one.place): one for one in met}.values())


def _data(change: Change) -> ChangeData:
    size = change.size
    return {
        "before": size.before,
        "after": size.after,
        "difference": size.difference,
        "low": size.low,
        "high": size.high,
        "clear": change.is_clear,
    }


def _run(run: Run) -> RunData:
    summary, bots = run.ledger.summary(), {seat: str(bot) for seat, bot in run.job.bots.items()}
    return RunData(title=run.job.game.title, bots=bots, unfinished=summary.unfinished, faults=summary.faults)


def _largest(changes: list[Change]) -> Change | None:
    """Among the seats' shares: a clear one first, and of two that mirror each other, the gain."""

    def rank(change: Change) -> tuple[bool, float, float]:
        return change.is_clear, round(abs(change.size.difference), 12), change.size.difference

    return max((change for change in changes if change.name.part == "wins"), key=rank, default=None)


def _example(pairs: Pairs, changes: list[Change]) -> PairData | None:
    """The first seed that went the way of the largest change in wins, or else had another outcome."""
    largest = _largest(changes)

    def is_typical(old: Outcome, new: Outcome) -> bool:
        if not largest:
            return False
        seat = largest.name.name
        return ((seat in new.winners) - (seat in old.winners)) * largest.size.difference > 0

    differing = [(not is_typical(*two), at, two) for two, at in pairs.earliest.items() if two[0] != two[1]]
    if not differing:
        return None
    _, number, (old, new) = min(differing, key=lambda entry: entry[:2])
    return {
        "seed": game_seed(pairs.after.job.seed, number),
        "before": {"outcome": old.kind, "ending": old.ending, "winners": [*old.winners, *old.automata]},
        "after": {"outcome": new.kind, "ending": new.ending, "winners": [*new.winners, *new.automata]},
    }


def points(share: float) -> str:
    return f"{100 * share:+z.1f}"


def _verdict(pairs: Pairs, changes: list[Change]) -> ComparisonVerdictData:
    before, after = (bots_in_words(run.job.game, run.job.bots) for run in (pairs.before, pairs.after))
    played = f"With {before}" + f" before, and {after} after" * (before != after)
    wins = [change.size for change in changes if change.name.part == "wins"]
    largest = max((max(size.high, -size.low) for size in wins), default=None)
    kind, said = _finding(pairs, changes, largest or 0.0)
    cautions = [] if kind == "none" else _cautions(pairs)
    return {"kind": kind, "sentence": f"{played}, {said}", "cautions": cautions, "at_most": largest}


def _finding(pairs: Pairs, changes: list[Change], at_most: float) -> tuple[ComparisonKind, str]:
    games, largest = pairs.games, _largest(changes)
    if not games:
        return "none", "there is no verdict: no pair of games was played to its end."
    for when, run in (("before", pairs.before), ("after", pairs.after)):
        summary = run.ledger.summary()
        if 2 * (summary.faults + summary.unfinished) > games:
            how = "stopped on a fault" if summary.faults >= summary.unfinished else "were unfinished"
            return "none", f"there is no verdict: most games {how} {when} the change."
    if largest and largest.is_clear:
        size = largest.size
        alike = listing([one.title for one in changes if one.name.part == "wins" and one.size == size])
        return "wins changed", (
            f"the change {'helps' if size.difference > 0 else 'hurts'} {alike}, whose wins go from "
            f"{percent(size.before)} to {percent(size.after)} of the games: {_in_points(largest)}."
        )
    # Rounded up, since it is a bound.
    hiding = f"A change of up to {ceil(1000 * at_most) / 10:g} points in a seat's share could still hide"
    hiding += f"; --games {4 * games} would halve that." if at_most > _SMALL else "."
    if not largest:
        hiding = "The two have no seat in common, so their wins cannot be compared."
    elif hinted := _largest([change for change in changes if change.is_hinted]):
        luck = f"The wins of {hinted.title} moved by {_in_points(hinted)}, but that may be luck."
        hiding = f"{luck} {hiding}"
    if others := [change for change in changes if change.is_clear]:
        what = listing(list(dict.fromkeys(_WHAT[change.name.part] for change in others)))
        return "play changed", f"the change shows in {what}, but not in who wins. {hiding}"
    if pairs.alike == games and not any(change.test for change in changes):
        same = "every game had the same result and length, so the change may never have come into play."
        return "no change seen", f"{same} {hiding}"
    return "no change seen", f"there is no change to see. {hiding}"


_WHAT: dict[Part, str] = {
    "results": "how games end",
    "endings": "how games end",
    "length": "their length",
    "scores": "the scores",
    "figures": "what is tracked",
    "counts": "what is tracked",
    "uses": "what the bots do",
}


def _in_points(change: Change) -> str:
    size = change.size
    return f"{points(size.difference)} points ({points(size.low)} to {points(size.high)})"


def _cautions(pairs: Pairs) -> list[str]:
    before, after, cautions = pairs.before.job, pairs.after.job, []
    if alone := sorted({*before.game.seats} ^ {*after.game.seats}):
        cautions.append(f"Only one of the two has a seat for {listing(alone)}.")
    old, new = pairs.before.ledger.summary(), pairs.after.ledger.summary()
    for what, was, now in (
        ("faulted", old.faults, new.faults),
        ("were unfinished", old.unfinished, new.unfinished),
    ):
        if was or now:
            counted = "Nobody wins those, and the means leave them out."
            cautions.append(f"{was:,} games {what} before, and {now:,} after. {counted}")
    if any(bot.kind == "random" for job in (before, after) for bot in job.bots.values()):
        cautions.append("Random bots do not try to win, so people's results may be very different.")
    else:
        cautions.append(
            "This is how these bots fare. A change that they do not use may still matter to people."
        )
    return cautions
