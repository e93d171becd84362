"""What a search for even values found, as the data that `tune --json` prints."""

from dataclasses import asdict, replace
from typing import Any

from scenarist.balance.options import Change
from scenarist.balance.shares import MARGIN
from scenarist.balance.tuning import Trial, Tuner, Value
from scenarist.balance.verdict import verdict
from scenarist.support.diagnostics import Diagnostic, listing


def named(values: dict[str, Value]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())


def _trial(trial: Trial) -> dict[str, Any]:
    summary, shares = trial.summary, trial.standing.shares if trial.standing else {}
    return {
        "values": trial.values,
        "games": trial.games,
        **{key: getattr(summary, key, 0) for key in ("draws", "unfinished", "faults")},
        "wins": summary.wins if summary else {},
        "teams": [{"seats": list(team), **asdict(share)} for team, share in shares.items()],
        "gap": None if trial.problem else trial.gap.share,
        "problem": trial.problem,
    }


def _advice(tuner: Tuner) -> str:
    fresh, own = tuner.confirmation, tuner.unchanged
    if not fresh:
        return ""
    if fresh.problem:
        return f"On the fresh seeds {fresh.problem}, so no change is advised."
    if not own:
        return "The game has that already, so there is no line to change."
    if tuner.is_an_improvement:
        return f"The fresh games show that it is nearer to even than the game's own {named(own.values)}."
    return (
        f"The fresh games do not show that it is nearer to even than the game's own {named(own.values)}, "
        "so no change is advised."
    )


def findings(tuner: Tuner, changes: list[Change]) -> dict[str, Any]:
    best, fresh, confirmed, even = tuner.best, tuner.confirmation, None, None
    if fresh and fresh.ledger and fresh.summary:
        job = fresh.ledger.job
        judged = verdict(job, fresh.summary)
        bots = {seat: str(bot) for seat, bot in job.bots.items()}
        confirmed = {**_trial(fresh), "seed": job.seed, "bots": bots, "verdict": asdict(judged)}
        even = {"even": True, "uneven": False}.get(judged.kind)
    if best is None:
        said = "No value could be judged."
    elif confirmed is None:
        said = f"Stopped early. The closest so far, not confirmed, is {named(best.values)}."
    elif even is False and fresh and fresh.gap.share <= MARGIN:
        said, even = f"The closest to even is {named(best.values)}, though it still leans a little.", None
    elif even is False:
        among = "No value" if tuner.tried_all else f"None of the {len(tuner.trials)} values that were tried"
        said = f"{among} is even. The closest is {named(best.values)}."
    else:
        said = f"The closest to even is {named(best.values)}."
    if confirmed and not even and (rivals := tuner.rivals):
        said += f" The games cannot tell it from {listing([named(t.values) for t in rivals], 'or')}."
    if confirmed and not even and (crossing := tuner.crossing):
        ends = " and ".join(named(trial.values) for trial in crossing)
        said += f" The lead changes hands between {ends}, so more --tries may find better."
    return {
        "best": best.values if best else {},
        "even": even,
        "sentence": said,
        "confirmation": confirmed,
        "unchanged": tuner.unchanged and _trial(tuner.unchanged),
        "advice": _advice(tuner),
        "changes": [asdict(change) for change in changes],
        "trials": [_trial(trial) for trial in tuner.trials],
        "interrupted": tuner.interrupted,
        "diagnostics": [one.to_json() for one in problems(tuner)],
    }


def problems(tuner: Tuner) -> list[Diagnostic]:
    """Each different one, with the first values that showed it."""
    found: dict[object, Diagnostic] = {}
    for trial in filter(None, [*tuner.trials, tuner.confirmation]):
        if one := trial.diagnostic:
            found.setdefault(
                (one.code, one.place), replace(one, hint=f"{one.hint} (With {named(trial.values)}.)")
            )
    return list(found.values())
