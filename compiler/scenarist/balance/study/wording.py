"""What the terminal and the page both pick out of a study, and their words for it."""

from __future__ import annotations

from dataclasses import dataclass
from math import ceil, sqrt

from scenarist.balance.data import ShareData
from scenarist.balance.shares import percent, team_title
from scenarist.balance.study.data import (
    ChangeData,
    ChoiceData,
    CostData,
    PlanData,
    RoundData,
    SplitTrackData,
    StudyData,
    WorthKind,
)
from scenarist.runtime.compiled.game import Game
from scenarist.support.diagnostics import listing

# A plan with less weight than this does not make the best play a mix.
_NOTABLE = 0.1
_MOST_PLANS = 6
_STATUS = {
    "settled": "Settled: each side tried again, from its best plan and from nothing, and found no gain.",
    "still moving": "Still moving: a side might yet gain. The intervals take in what the latest plans got.",
    "untested": "Untested: some side had too few games to learn, so its share could be anything.",
}
_SEARCHED = {
    "settled": "Settled: the deepest search left no doubt, or changed little.",
    "still moving": "Still moving: a deeper search might change the shares.",
}
_LISTED: dict[WorthKind, str] = {
    "replaceable": "Taken, but easy to do without",
    "forced": "Mostly taken for want of any other",
    "costs little": "Not taken, though taking it once costs little",
    "seldom taken": "Seldom taken, even when pushed hard",
    "cannot tell": "Cannot tell",
}
_BOTS = {"random": "random", "written": "written", "best": "best found"}


@dataclass(frozen=True)
class Grid:
    """Two teams' plans, and the first team's payoff in each cell."""

    rows: list[PlanData]
    columns: list[PlanData]
    cells: list[list[float | None]]
    caption: str


@dataclass(frozen=True)
class Wording:
    game: Game
    report: StudyData

    @property
    def seats(self) -> list[str]:
        return [team[0] for team in self.report["teams"]]

    @property
    def for_scores(self) -> bool:
        return self.report["plays_for"] == "scores"

    @property
    def payoff(self) -> str:
        return "mean score" if self.for_scores else "share"

    def title(self, seat: str) -> str:
        teams = [tuple(team) for team in self.report["teams"] if seat in team]
        return team_title(self.game, teams[0]) if teams else "the game"

    def amount(self, payoff: float) -> str:
        return f"{payoff:z,.2f}" if self.for_scores else percent(payoff)

    def spread(self, found: ShareData) -> str:
        return f"{self.amount(found['share'])} ({self.amount(found['low'])} to {self.amount(found['high'])})"

    def change(self, difference: float, sign: str = "") -> str:
        """In points, of a share or of a score."""
        return f"{difference:{sign}z,.2f}" if self.for_scores else f"{100 * difference:{sign}z.1f}"

    def gain(self, found: ChangeData) -> str:
        low, high = self.change(found["low"]), self.change(found["high"])
        return f"{self.change(found['difference'], '+')} ({low} to {high})"

    def _rough(self, games: int) -> str:
        """The widest that a share's 95% interval can be."""
        if self.for_scores:
            return "so a small difference may be chance"
        return f"so chance may put it out by {ceil(98 / sqrt(games))} points"

    def at_start(self, seat: str) -> tuple[str, str]:
        """The share with the usual bots, and the move from there."""
        assert self.report["start"] is not None
        share, moved = self.report["start"]["shares"][seat], self.report["start"]["moved"][seat]
        before = f"{percent(share['share'])} ({percent(share['low'])} to {percent(share['high'])})"
        if moved["low"] <= 0 <= moved["high"]:
            return before, "none clear"
        low, high = 100 * moved["low"], 100 * moved["high"]
        return before, f"{100 * moved['difference']:+z.1f} ({low:z.1f} to {high:z.1f})"

    @property
    def rounds_note(self) -> str:
        games = min(one["tested"] for one in self.report["rounds"])
        return f"Each {self.payoff} here is from {games:,} games, {self._rough(games)}."

    @property
    def heading(self) -> str:
        report = self.report
        stopped = ", stopped early" * report["interrupted"]
        budget = f"of a budget of {report['budget']:,}" if report["budget"] else "on the default budget"
        return f"{report['games']:,} games {budget}, seed {report['seed']}{stopped}"

    @property
    def start(self) -> str:
        return "written strategy" if self.game.has_strategy else "random play"

    @property
    def status(self) -> str:
        return (_SEARCHED if self.report["search"] else _STATUS)[self.report["status"]]

    def reply(self, one: RoundData) -> str:
        is_one = [one["seat"]] in self.report["teams"]
        return f"{'learn' if one['games'] else 'borrow'}{'s' * is_one} {one['plan']}"

    def plans(self, seat: str) -> list[PlanData]:
        return [plan for plan in self.report["plans"] if plan["seat"] == seat]

    def best_plans(self, seat: str) -> list[PlanData]:
        return sorted((plan for plan in self.plans(seat) if plan["weight"]), key=lambda plan: -plan["weight"])

    def best_play(self, seat: str) -> str:
        best, title = self.best_plans(seat), self.title(seat)
        if sum(plan["weight"] >= _NOTABLE for plan in best) > 1 or best[0]["weight"] < 0.5:
            mix = listing([f"{plan['name']} ({plan['weight']:.0%})" for plan in best])
            return f"{title}: a mix of {mix}."
        dominates = " It dominates: no other in the table does clearly better against any plan."
        return f"{title}: {'mostly ' * (len(best) > 1)}{best[0]['name']}.{dominates * best[0]['dominant']}"

    def grid(self, most: int = _MOST_PLANS) -> Grid | None:
        """It keeps those that the best play uses, then the written one, then the latest."""
        if len(self.seats) != 2 or len(self.report["table"]) < 2:
            return None
        (first, second), shown = self.seats, []
        for seat in self.seats:
            plans = [plan for plan in self.plans(seat) if plan["origin"] != "search"]
            wanted = sorted(plans, key=lambda p: (p["weight"], p["origin"] in ("written", "given")))[-most:]
            shown.append([plan for plan in plans if plan in wanted])
        cells = {(c["plans"][first], c["plans"][second]): c["payoffs"][first] for c in self.report["table"]}
        fewest = min(cell["games"] for cell in self.report["table"])
        caption = (
            f"The {self.payoff} of {self.title(first)}, whose plans are the rows, against each plan of "
            f"{self.title(second)}. A cell has at least {fewest:,} games, {self._rough(fewest)}."
        )
        figures = [[cells.get((row["name"], column["name"])) for column in shown[1]] for row in shown[0]]
        return Grid(shown[0], shown[1], figures, caption)

    @property
    def skill(self) -> dict[str, dict[str, ShareData]]:
        made: dict[str, dict[str, ShareData]] = {}
        for one in self.report["skill"]:
            name = "best learned" if one["bot"] == "best" and self.report["search"] else _BOTS[one["bot"]]
            made.setdefault(one["seat"], {})[name] = one["payoff"]
        return made

    @property
    def skill_notes(self) -> list[str]:
        """For each bot whose figure is above that of the best play."""
        best = "the best learned" if self.report["search"] else "the best found"
        return [
            f"For {self.title(one['seat'])}, {one['bot']} play is above {best} by {self.gain(one['gain'])}, "
            + (
                "so that is not the best reply to these plans."
                if one["gained"]
                else "which is no clear gain."
            )
            for one in self.report["skill"]
            if one["gain"]["difference"] > 0
        ]

    def loss(self, choice: ChoiceData) -> ShareData:
        if score := choice["score"]:
            return ShareData(share=score["difference"], low=score["low"], high=score["high"])
        return ShareData(share=choice["effect"], low=choice["low"], high=choice["high"])

    def option(self, choice: ChoiceData) -> str:
        return f"{choice['choice']} {choice['option']}".replace("_", " ").strip()

    def judgement(self, choice: ChoiceData) -> str:
        kind, cost = choice["kind"], choice["cost"]
        if kind == "outclassed":
            return f"outclassed by {choice['outclassed_by']}".replace("_", " ")
        if cost and (kind in ("never worth it", "overlooked") or choice["first_chance"]):
            return f"{kind}: {self._pushed(cost)}"
        return "cannot tell: no games to learn again" if self._is_only_a_bound(choice) else kind

    def _pushed(self, cost: CostData) -> str:
        does, sign = ("costs", 1) if cost["difference"] >= 0 else ("gains", -1)
        low, high = map(self.change, sorted((sign * cost["low"], sign * cost["high"])))
        amount = self.change(sign * cost["difference"])
        return f"taking it {cost['taken']:.2f} a game {does} {amount} ({low} to {high})"

    def _checked(self, cost: CostData, first: CostData) -> str:
        said = (
            f"it seemed to gain, so its figure is from {cost['games']:,} fresh games, in which it was taken"
        )
        if cost["nudge"] == first["nudge"]:
            return f"{said} at the first chance"
        return (
            f"{said} when {cost['nudge']:,} more points first made it the plan's choice. "
            f"At the first chance, {self._pushed(first)}"
        )

    def _is_only_a_bound(self, choice: ChoiceData) -> bool:
        loss = self.loss(choice)
        is_large = loss["share"] > 0 and loss["share"] > loss["high"] / 2
        return choice["kind"] == "cannot tell" and not choice["relearned"] and is_large

    def choices(self, seat: str) -> tuple[list[ChoiceData], list[tuple[str, str]]]:
        """Those that are worth a row each, and headed notes on those and on the rest."""
        rows, rest = [], dict[WorthKind, dict[str, list[str]]]({kind: {} for kind in _LISTED})
        for one in (one for one in self.report["choices"] if one["seat"] == seat):
            if (
                one["kind"] not in _LISTED
                or one["relearned"]
                or one["first_chance"]
                or self._is_only_a_bound(one)
            ):
                rows.append(one)
            else:
                rest[one["kind"]].setdefault(one["choice"], []).append(one["option"])
        lists = [
            (
                _LISTED[kind],
                "; ".join(f"{choice} {', '.join(some)}".strip() for choice, some in named.items()),
            )
            for kind, named in rest.items()
            if named
        ]
        checked = [
            (self.option(one), self._checked(one["cost"], one["first_chance"]))
            for one in rows
            if one["cost"] and one["first_chance"]
        ]
        return rows, checked + [(heading, names.replace("_", " ")) for heading, names in lists]

    @property
    def largest_loss(self) -> float:
        return max(self.loss(one)["high"] for seat in self.seats for one in self.choices(seat)[0]) or 1.0

    def lines(self, track: SplitTrackData, winner: str) -> dict[str, list[float]]:
        """A side that never has any is left out, unless none has."""
        means, splits = track["by_winner"][winner]["means"], track["by_winner"].values()
        return {
            side: line for side, line in means.items() if any(any(s["means"][side]) for s in splits)
        } or means

    def means(self, track: SplitTrackData) -> list[float]:
        return [
            mean for split in track["by_winner"].values() for line in split["means"].values() for mean in line
        ]
