"""Everything that a study says, as plain data."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from scenarist.balance.data import ScoreData, ShareData
from scenarist.balance.shares import team_title
from scenarist.balance.study import data
from scenarist.balance.study.contest import Games
from scenarist.balance.study.estimates import Estimate, difference
from scenarist.balance.study.mixes import Entry, Lineup
from scenarist.balance.study.rounds import is_a_gain
from scenarist.balance.study.stages import Study
from scenarist.balance.study.standing import standing_of
from scenarist.balance.study.table import Cell
from scenarist.balance.study.verdict import outcomes, verdict
from scenarist.balance.study.why import why
from scenarist.balance.study.worth import Push, Worth
from scenarist.support.diagnostics import Diagnostic

_IN_WORDS = {
    "random": "Picks at random.",
    "written": "Follows the game's own strategy.",
    "given": "Was entered with --bot.",
    "search": "Searches simulated games for each decision.",
}


def _share(found: Estimate) -> ShareData:
    return ShareData(share=found.value, low=found.low, high=found.high)


class Findings:
    def __init__(self, study: Study, command: Callable[[Mapping[str, str], int], str]) -> None:
        """`command` gives the one that plays a seed with some bots."""
        self._command = command
        self._study, self._stakes, self._standing = study, study.contest.stakes, standing_of(study)
        self._seats = [team[0] for team in self._stakes.teams]
        rounds, teams = study.rounds, study.contest.teams
        self._weights = [rounds.mix.weights(team) if rounds else {study.usual: 1.0} for team in teams]
        # A study that was cut short may have dropped a plan from the table, but not yet from the mix.
        self._plans = [
            list(dict.fromkeys([*(rounds.table.plans[team] if rounds else ()), *self._weights[team]]))
            for team in teams
        ]
        if study.search and study.search.ladder:
            self._weights = [{study.search.ladder[-1][0]: 1.0} for _ in teams]
            self._plans = [[*some, study.search.ladder[-1][0]] for some in self._plans]
        self._texts = {
            (team, entry): study.contest.ground.text(
                entry.player, self._stakes.teams[team], f"{study.game.title}: {entry.name}"
            )
            for team in teams
            for entry in self._plans[team]
            if entry.origin in ("learned", "borrowed")
        }

    @property
    def files(self) -> dict[str, str]:
        """The text of each learned plan, by the name of its file."""
        return {self._file(*plan): text for plan, text in self._texts.items()}

    def _file(self, team: int, entry: Entry) -> str:
        return re.sub(r"\W+", "-", f"{self._seats[team]} {entry.name}").lower() + ".scn"

    def _bot(self, team: int, entry: Entry, folder: Path) -> str:
        if (team, entry) in self._texts:
            return str(folder / self._file(team, entry))
        return "strategy" if entry.origin == "written" else entry.name

    def _watch(self, folder: Path, number: int) -> str:
        assert self._standing is not None
        games, teams = self._standing.games, enumerate(self._stakes.teams)
        bots = {seat: self._bot(n, games.lineups[number][n], folder) for n, team in teams for seat in team}
        return self._command(bots, games.seed(number))

    def faults(self, folder: Path) -> list[Diagnostic]:
        """A seed alone shows a game again only if the usual bots played it."""
        study, found = self._study, dict[object, Diagnostic]()
        for fault in filter(None, (one.fault for one in study.opening.played) if study.opening else ()):
            found.setdefault((fault.code, fault.place), fault)
        for number, one in enumerate(self._standing.games.played if self._standing else ()):
            if one.fault and (key := (one.fault.code, one.fault.place)) not in found:
                hint = f"{one.fault.hint} To see it: {self._watch(folder, number)}"
                found[key] = replace(one.fault, seed=None, hint=hint)
        for other, fault in study.contest.faults.items():
            hint = f"{fault.hint} It came up in play that was only tried; 'lint --play' may find it again."
            found.setdefault(other, replace(fault, seed=None, hint=hint))
        return list(found.values())

    def report(self, folder: Path) -> data.StudyData:
        """The plans' files go in the folder."""
        study, standing, teams = self._study, self._standing, self._stakes.teams
        shares = standing.shares if standing else [Estimate(1 / len(teams), 0, 1) for _ in teams]
        nothing = data.WhyData(findings=[], tracks=[], notes=[])
        worths = [worth for one in study.weighings for worth in one.worths.values()]
        return {
            "title": study.game.title,
            "seed": study.seed,
            "budget": study.games_asked,
            "games": study.contest.games,
            "interrupted": study.interrupted,
            "teams": [list(team) for team in teams],
            "plays_for": "scores" if self._stakes.scale else "wins",
            "verdict": verdict(study, standing),
            "status": standing.status if standing else "untested",
            "shares": {seat: _share(one) for team, one in zip(teams, shares, strict=True) for seat in team},
            "scores": self._scores(),
            "results": self._results(),
            "start": self._start(),
            "rounds": self._rounds(),
            "plans": self._plan_data(folder),
            "table": self._table(),
            "skill": [self._skill(*one) for one in study.skill],
            "search": self._search(),
            "choices": [self._choice(one) for one in sorted(worths, key=_most_telling_first)],
            "choice_notes": self._choice_notes(worths),
            "why": why(study.game, standing.games, partial(self._watch, folder)) if standing else nothing,
            "diagnostics": [one.to_json() for one in self.faults(folder)],
        }

    def _amount(self, payoff: float) -> float:
        return self._stakes.scale.score(payoff) if self._stakes.scale else payoff

    def _payoff(self, found: Estimate) -> ShareData:
        return _share(Estimate(*map(self._amount, (found.value, found.low, found.high))))

    def _change(self, found: Estimate) -> data.ChangeData:
        unit = self._stakes.scale.unit if self._stakes.scale else 1
        return data.ChangeData(difference=found.value * unit, low=found.low * unit, high=found.high * unit)

    def _scores(self) -> dict[str, ScoreData]:
        if not (self._stakes.scale and self._standing):
            return {}
        is_known = self._standing.status != "untested"
        payoffs = map(self._payoff, self._standing.payoffs)
        return {
            seat: ScoreData(
                mean=one["share"],
                low=one["low"] if is_known else None,
                high=one["high"] if is_known else None,
            )
            for team, one in zip(self._stakes.teams, payoffs, strict=True)
            for seat in team
        }

    def _results(self) -> data.ResultsData:
        played = self._standing.games.played if self._standing else []
        winners = [seat for one in played if one.result for seat in one.result.winners]
        counts = outcomes(played)
        return data.ResultsData(
            games=len(played),
            wins={seat: winners.count(seat) for seat in self._study.game.seats},
            draws=counts["draw"],
            unfinished=counts["unfinished"],
            faults=counts["fault"],
        )

    def _start(self) -> data.StartData | None:
        if (start := self._study.start or self._study.opening) is None or self._standing is None:
            return None
        teams = {seat: n for n, team in enumerate(self._stakes.teams) for seat in team}
        best = self._standing.games
        moves = {seat: difference(start.share(team), best.share(team)) for seat, team in teams.items()}
        return data.StartData(
            bot=self._study.usual.name,
            games=len(start),
            shares={seat: _share(start.share(team)) for seat, team in teams.items()},
            moved={
                seat: data.ChangeData(difference=one.value, low=one.low, high=one.high)
                for seat, one in moves.items()
            },
        )

    def _skill(self, team: int, bot: str, games: Games) -> data.SkillData:
        assert self._study.confirmed is not None
        gain = difference(self._study.confirmed.payoff(team), games.payoff(team))
        return data.SkillData(
            seat=self._seats[team],
            bot=bot,
            games=len(games),
            payoff=self._payoff(games.payoff(team)),
            gain=self._change(gain),
            gained=is_a_gain(gain),
        )

    def _rounds(self) -> list[data.RoundData]:
        return [
            data.RoundData(
                seat=self._seats[reply.team],
                plan=reply.entry.name,
                games=reply.games,
                before=self._amount(reply.before.payoff(reply.team).value),
                after=self._amount(reply.after.payoff(reply.team).value),
                gain=self._change(reply.gain),
                gained=is_a_gain(reply.gain),
                tested=len(reply.after),
            )
            for reply in (self._study.rounds.replies if self._study.rounds else ())
        ]

    def _plan_data(self, folder: Path) -> list[data.PlanData]:
        study, made = self._study, []
        for team, plans in enumerate(self._plans):
            dominant = study.rounds and study.rounds.table.dominant(team)
            for entry in plans:
                is_searched = bool(study.search and study.search.ladder)
                made.append(
                    data.PlanData(
                        seat=self._seats[team],
                        name=entry.name,
                        origin=entry.origin,
                        weight=round(self._weights[team].get(entry, 0.0), 6),
                        dominant=entry is dominant and not is_searched,
                        bot=self._bot(team, entry, folder),
                        text=self._texts.get((team, entry)) or _IN_WORDS[entry.origin],
                        lines=self._lines(entry),
                    )
                )
        return made

    def _lines(self, entry: Entry) -> list[str]:
        """A habit with no clear worth may be noise, so it is told only of a plan that has no other."""
        habits = self._study.habits.get(entry, [])
        clear = sorted(
            ((words, worth) for words, worth in habits if worth and worth.low > 0),
            key=lambda pair: -pair[1].value,
        )
        unit, places = (self._stakes.scale.unit, 2) if self._stakes.scale else (100, 0)
        told = [f"{words} (worth {worth.value * unit:,.{places}f} points)" for words, worth in clear]
        return told or [words for words, _ in habits[:2]]

    def _table(self) -> list[data.CellData]:
        def is_listed(lineup: Lineup) -> bool:
            return all(entry in plans for entry, plans in zip(lineup, self._plans, strict=True))

        study, teams = self._study, self._study.contest.teams
        cells = dict(study.rounds.table.cells) if study.rounds else {}
        # The usual bots have one figure, here and at the head of the report.
        if (start := study.start or study.opening) and start.lineups[0] in cells:
            shares, payoffs = ([of(team).value for team in teams] for of in (start.share, start.payoff))
            cells[start.lineups[0]] = Cell(len(start), shares, payoffs)
        return [
            data.CellData(
                plans={seat: entry.name for seat, entry in zip(self._seats, lineup, strict=True)},
                games=cell.games,
                shares=dict(zip(self._seats, cell.shares, strict=True)),
                payoffs=dict(zip(self._seats, map(self._amount, cell.payoffs), strict=True)),
            )
            for lineup, cell in cells.items()
            if is_listed(lineup)
        ]

    def _search(self) -> list[data.DepthData]:
        return [
            data.DepthData(
                bot=entry.name,
                games=len(games),
                payoffs={seat: self._payoff(games.payoff(team)) for team, seat in enumerate(self._seats)},
            )
            for entry, games in (self._study.search.ladder if self._study.search else ())
        ]

    def _cost(self, push: Push | None) -> data.CostData | None:
        if push is None:
            return None
        return data.CostData(**self._change(push.cost), nudge=push.points, games=push.games, taken=push.taken)

    def _choice(self, worth: Worth) -> data.ChoiceData:
        return data.ChoiceData(
            seat=self._seats[worth.team],
            choice=worth.option[0],
            option=worth.option[1],
            effect=worth.share.value,
            low=worth.share.low,
            high=worth.share.high,
            kind=worth.kind,
            taken=worth.taken,
            relearned=worth.has_relearned,
            score=self._change(worth.payoff) if self._stakes.scale else None,
            cost=self._cost(worth.push),
            first_chance=self._cost(worth.first_chance),
            outclassed_by=worth.outclassed_by and worth.outclassed_by[1],
        )

    def _choice_notes(self, worths: list[Worth]) -> list[str]:
        study, said = self._study, []
        weighed = {one.team: one for one in study.weighings if one.worths}
        for number, team in enumerate(self._stakes.teams):
            title = team_title(study.game, team)
            if number not in weighed and number in study.with_options:
                lack = "It was stopped before it came to" if study.interrupted else "No games were left for"
                said.append(f"{lack} the options of {title}.")
            elif number in weighed and weighed[number].is_hopeless:
                said.append(f"There are too few wins for {title} to tell what the options are worth.")
        if worths and study.search and study.search.ladder:
            said.append("These are their worth to the learned plans. Search beats those, and may differ.")
        elif worths and self._standing and self._standing.status != "settled":
            said.append("The play had not settled, so better plans may value these differently.")
        if any(worth.push for worth in worths):
            said.append(
                "An option that a plan leaves alone was pushed on it, as gently as would do, and taken once, "
                "at the first moment when the push was enough. What is said of it holds for that moment: "
                "a better-timed use may gain."
            )
        return said


def _most_telling_first(worth: Worth) -> tuple[int, float, float]:
    return worth.team, -worth.payoff.value, worth.push.cost.value if worth.push else 0.0
