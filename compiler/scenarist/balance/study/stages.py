"""Runs a study's stages in order. Each leaves its findings here as it goes, so any may be the last."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean

from scenarist.balance.batches import WorkersLost
from scenarist.balance.study.contest import Contest, Games, Spent, Stakes, Tell
from scenarist.balance.study.estimates import Estimate
from scenarist.balance.study.ground import Ground, Player
from scenarist.balance.study.mixes import Entry, Mix
from scenarist.balance.study.rounds import Rounds
from scenarist.balance.study.searching import Search
from scenarist.balance.study.sizes import FINALS_KEPT, Sizes, opening_games
from scenarist.balance.study.worth import Weighing

_MOST_TEAM_GAMES = 200
_PLANS_TOLD, _HABITS_TOLD, _FEWEST_HABIT_GAMES = 3, 4, 100


class Study:
    def __init__(
        self,
        ground: Ground,
        games: int | None,
        seed: int,
        given: Mapping[str, Sequence[tuple[str, Player]]] | None = None,
    ) -> None:
        """`given` holds, by seat, the names and players that enter beside the usual bot."""
        self.game, self.seed, self._given = ground.game, seed, given or {}
        self.games_asked, self.contest = games, Contest(ground, games, seed)
        self._random = Entry("random", "random", ground.random)
        self.usual = Entry("written", "written", ground.usual) if self.game.has_strategy else self._random
        # Games between the usual bots, and under the solution of the table.
        self.opening: Games | None = None
        self.confirmed: Games | None = None
        # The usual bots again, in enough games to compare with the solution.
        self.start: Games | None = None
        self.rounds: Rounds | None = None
        self.search: Search | None = None
        # Each team's best plan against a mix that it has had a fair chance to beat.
        self.challenges: dict[int, Games] = {}
        self.skill: list[tuple[int, str, Games]] = []
        # What the plans in the solution do, and what they lose without it if there were games to tell.
        self.habits: dict[Entry, list[tuple[str, Estimate | None]]] = {}
        self.with_options: list[int] = []
        self.weighings: list[Weighing] = []
        self.interrupted = False
        self.trouble: str | None = None

    def run(self, tell: Tell = lambda *_: None) -> None:
        self.contest.tell = tell
        try:
            self._run()
        except Spent:
            pass
        except KeyboardInterrupt:
            self.interrupted = True
        except WorkersLost as problem:
            self.interrupted, self.trouble = True, str(problem)

    def _run(self) -> None:
        contest, ground = self.contest, self.contest.ground
        opening = self._open()
        if 2 * sum(one.fault is not None for one in opening.played) > len(opening):
            return
        decisions = fmean(one.decisions for one in opening.played)
        self.with_options = [n for n, team in enumerate(contest.stakes.teams) if ground.options(team)]
        sizing = partial(
            Sizes.of, teams=len(contest.teams), decisions=decisions, has_options=bool(self.with_options)
        )
        self.rounds = rounds = Rounds(contest, sizing, [self._entries(team) for team in contest.stakes.teams])
        rounds.run()
        sizes = sizing(contest.budget)
        contest.reckon(kept=FINALS_KEPT * sizes.final)
        self._confirm(rounds, sizes)
        self._measure_skill(rounds.mix, sizes)
        self._measure_start(rounds.mix, sizes)
        # A search that must guess at secrets is no sound reply: it takes the guess for known.
        if self.game.has_secrets is False:
            self.search = Search(contest, rounds.mix, decisions, ground.usual_work)
            self.search.run()
        self._describe(rounds.mix, sizes)
        for done, team in enumerate(self.with_options):
            contest.reckon()
            allowance = contest.left // (len(self.with_options) - done)
            self.weighings.append(Weighing(contest, sizes, rounds.mix, team, allowance))
            self.weighings[-1].run()

    def _open(self) -> Games:
        """Plays the usual bots, and sets them against random ones to see who wins together."""
        contest, games = self.contest, opening_games(self.contest.budget)
        contest.doing = "Playing the usual bots"
        usual, random = (Mix.only(one for _ in contest.teams) for one in (self.usual, self._random))
        opening = contest.play(usual, games, contest.fresh())
        played = [*opening.played]
        if self.game.has_strategy:
            mixes = [usual.seating(seat, self._random) for seat in contest.teams]
            mixes += [random.seating(seat, self.usual) for seat in contest.teams if len(contest.teams) > 2]
            each = max(1, min(2 * games, _MOST_TEAM_GAMES) // (len(mixes) + 1))
            for mix in (random, *mixes):
                played += contest.play(mix, each, contest.fresh()).played
        contest.stakes = Stakes.of(self.game, [one.result for one in played if one.result])
        lineups = [tuple(self.usual for _ in contest.teams)] * games
        self.opening = replace(opening, stakes=contest.stakes, lineups=lineups)
        return self.opening

    def _entries(self, team: Sequence[str]) -> list[Entry]:
        given = dict(pair for seat in team for pair in self._given.get(seat, ()))
        return [self.usual, *(Entry(name, "given", player) for name, player in given.items())]

    def _confirm(self, rounds: Rounds, sizes: Sizes) -> None:
        contest = self.contest
        contest.doing, self._seeds = "Confirming on fresh seeds", contest.fresh()
        self.confirmed = contest.play(rounds.mix, sizes.final, self._seeds, watched=True)
        for team in contest.teams:
            if (mix := rounds.challenge(team)) == rounds.mix:
                self.challenges[team] = self.confirmed
            elif mix:
                games = max(1, 2 * sizes.final // max(2, len(contest.teams)))
                self.challenges[team] = contest.play(mix, games, self._seeds)

    def _measure_skill(self, mix: Mix, sizes: Sizes) -> None:
        contest = self.contest
        contest.doing = "Measuring skill"
        assert self.confirmed is not None
        for team in contest.teams:
            for entry in dict.fromkeys((self._random, self.usual)):
                games = max(1, sizes.final // (2 * len(contest.teams)))
                seated = mix.seating(team, entry)
                played = self.confirmed if seated == mix else contest.play(seated, games, self._seeds)
                self.skill.append((team, entry.name, played))
            self.skill.append((team, "best", self.confirmed))

    def _measure_start(self, mix: Mix, sizes: Sizes) -> None:
        contest, usual = self.contest, Mix.only(self.usual for _ in self.contest.teams)
        contest.doing = "Measuring the usual bots"
        self.start = self.confirmed if usual == mix else contest.play(usual, sizes.final, contest.fresh())

    def _describe(self, mix: Mix, sizes: Sizes) -> None:
        contest = self.contest
        contest.doing = "Putting the plans into words"
        plans = [
            (team, entry)
            for team in contest.teams
            for entry, _ in sorted(mix.weights(team).items(), key=lambda pair: -pair[1])[:_PLANS_TOLD]
            if entry.origin in ("learned", "borrowed")
        ]
        each = min(contest.left // (6 * (_HABITS_TOLD + 1) * len(plans) or 1), sizes.check)
        for team, entry in plans:
            habits = contest.ground.habits(entry.player, contest.stakes.teams[team])[:_HABITS_TOLD]
            self.habits[entry] = [(words, None) for words, _ in habits]
            if each >= _FEWEST_HABIT_GAMES and habits:
                run = contest.fresh()
                whole = contest.play(mix.seating(team, entry), each, run)
                self.habits[entry] = [
                    (
                        words,
                        whole.gain_over(
                            contest.play(mix.seating(team, entry.playing(rest)), each, run), team
                        ),
                    )
                    for words, rest in habits
                ]
