"""Puts into words why the games under the best play were won, each finding with a game to watch."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from statistics import fmean, median_low
from typing import Any

from scenarist.balance.data import ShareData
from scenarist.balance.shares import percent, team_title
from scenarist.balance.study import estimates, signs
from scenarist.balance.study.contest import Games
from scenarist.balance.study.data import FindingData, SplitTrackData, WhyData, WinnersData
from scenarist.balance.study.estimates import Estimate
from scenarist.balance.study.signs import Course, Leader, Sign
from scenarist.balance.wording import ordinal
from scenarist.runtime.compiled.counters import SAMPLES
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.tables import FigureTrack

_MOST_GAMES = 4000
# A mean over fewer of a winner's games than this is mostly noise.
_THINNEST = 0.1


def why(game: Game, games: Games, command: Callable[[int], str]) -> WhyData:
    """`command` gives the one that plays a game again, from its place among these."""
    return _Reasons(game, games, command).data()


def _when(figure: FigureTrack, moment: int) -> str:
    when, _, name = figure.moment.partition(" ")
    return f"{when or 'at the start of'} the {ordinal(moment + 1)} {name.replace('_', ' ') or 'round'}"


class _Reasons:
    def __init__(self, game: Game, games: Games, command: Callable[[int], str]) -> None:
        self._game, self._games, self._command, self._teams = game, games, command, games.stakes.teams
        self._findings: list[FindingData] = []
        self._winners = {n: winner for n in range(len(games)) if (winner := self._winner(n)) is not None}

    def _winner(self, number: int) -> int | None:
        if self._games.played[number].result is None:
            return None
        shares = [shares[number] for shares in self._games.shares]
        return shares.index(1) if 1 in shares else signs.THE_GAME if len(shares) == 1 else None

    def _title(self, team: int) -> str:
        return team_title(self._game, self._teams[team]) if team < len(self._teams) else "the game"

    def _find(
        self, kind: Any, sentence: str, share: Estimate, number: int, track: str = "", moment: int = -1
    ) -> None:
        self._findings.append(
            FindingData(
                kind=kind,
                sentence=sentence[0].upper() + sentence[1:],
                track=track or None,
                moment=moment + 1 or None,
                share=ShareData(share=share.value, low=share.low, high=share.high),
                seed=self._games.seed(number),
                command=self._command(number),
            )
        )

    def data(self) -> WhyData:
        played = self._games.played
        for team in range(max(2, len(self._teams))):
            won = [number for number, winner in self._winners.items() if winner == team]
            opening = f"Wins for {self._title(team)} are" if team < len(self._teams) else "Losses are"
            self._endings("wins", opening, won)
        drawn = [n for n, one in enumerate(played) if one.result and one.result.outcome == "draw"]
        self._endings("draws", "Draws are", drawn)
        figures = self._game.tally.figures
        watched = [number for number in self._winners if played[number].samples is not None][:_MOST_GAMES]
        courses = {figure: self._courses(place, watched) for place, figure in enumerate(figures) if watched}
        tracks = [self._split(place, figure, watched) for place, figure in enumerate(courses)]
        return WhyData(findings=self._findings, tracks=tracks, notes=self._foretell(courses, watched))

    def _endings(self, kind: str, opening: str, numbers: Sequence[int]) -> None:
        played = self._games.played
        endings = {n: result.label for n in numbers if (result := played[n].result)}
        if not endings:
            return
        ((label, times),) = Counter(endings.values()).most_common(1)
        alike = sorted((n for n in numbers if endings[n] == label), key=lambda n: played[n].decisions)
        typical, chosen = alike[len(alike) // 2], set(numbers)
        share = estimates.mean(number in chosen for number in range(len(played)))
        how = "all" if times == len(numbers) else f"{percent(times / len(numbers))} of them"
        length = f"{played[typical].decisions:,} decision{'s' * (played[typical].decisions != 1)}"
        said = f"{opening} {percent(share.value)} of the games, {how} by '{label}', typically in {length}."
        self._find(kind, said, share, typical)

    def _lines(self, number: int, place: int) -> Sequence[Sequence[int]]:
        samples = self._games.played[number].samples
        assert samples is not None
        return samples[place]

    def _courses(self, place: int, numbers: Sequence[int]) -> list[Course]:
        """A team's figure is the sum of those of the sides that its seats play."""
        game, made = self._game, []
        seats = [game.sides[player - 1] if player else None for player in game.players]
        sides = [[side for side, seat in enumerate(seats) if seat in team] for team in self._teams]
        for number in numbers:
            lines = self._lines(number, place)
            if game.tally.figures[place].by_side:
                lines = [[*map(sum, zip(*(lines[side] for side in some), strict=True))] for some in sides]
            made.append(Course(number, self._winners[number], [*zip(*lines, strict=True)]))
        return made

    def _split(self, place: int, figure: FigureTrack, numbers: Sequence[int]) -> SplitTrackData:
        by_winner = {}
        for team in range(max(2, len(self._teams))):
            won = [self._lines(number, place) for number in numbers if self._winners[number] == team]
            lasting = [[lines for lines in won if len(lines[0]) > at] for at in range(SAMPLES)]
            lasting = [some for some in lasting if len(some) >= max(5, _THINNEST * len(won))]
            names = self._game.sides if figure.by_side else [figure.name]
            means = {
                name: [fmean(lines[line][at] for lines in some) for at, some in enumerate(lasting)]
                for line, name in enumerate(names)
            }
            if lasting:
                winner = self._teams[team][0] if team < len(self._teams) else ""
                by_winner[winner] = WinnersData(games=[len(some) for some in lasting], means=means)
        name, title, moment, by_side = figure
        return SplitTrackData(name=name, title=title, moment=moment, by_side=by_side, by_winner=by_winner)

    def _foretell(self, courses: dict[FigureTrack, list[Course]], watched: Sequence[int]) -> list[str]:
        """Adds what the figures tell, and gives notes on what they do not."""
        if not self._game.tally.figures:
            return ["To see what foretells the result, give the game a 'track' of a figure, such as a score."]
        wins = sorted(Counter(self._winners[number] for number in watched).values())
        if sum(wins[:-1]) < signs.FEWEST_GAMES:
            return ["Too few games had different winners to tell what foretells the result."]
        teams, notes = len(self._teams), []
        lengths = {figure: signs.usual_length(some) for figure, some in courses.items()}
        midway = {f: signs.sign_at(some, max(0, lengths[f] - 1) // 2, teams) for f, some in courses.items()}
        telling = {figure: sign for figure, sign in midway.items() if sign and sign.tells}
        for figure in sorted(telling, key=lambda figure: -telling[figure].right.value):
            self._foretells(figure, telling[figure])
        if mute := [f"'{figure.title}'" for figure in courses if figure not in telling]:
            notes.append(f"Halfway through, the games show no clear sign of the winner in {', '.join(mute)}.")
        settling = {
            figure: sign for figure, some in courses.items() if (sign := signs.settled_by(some, teams))
        }
        if settling:
            figure = min(settling, key=lambda figure: (settling[figure].moment + 1) / lengths[figure])
            self._settled(figure, settling[figure], lengths[figure])
        else:
            notes.append("No tracked figure shows the result to be mostly settled before the end.")
        if races := {figure: race for figure, some in courses.items() if (race := signs.race_in(some))}:
            self._overtaken(*max(races.items(), key=lambda pair: pair[1].held))
        elif teams > 1:
            notes.append("No lead in a tracked figure goes with winning, so there is no leader to overtake.")
        if max(lengths.values()) == SAMPLES:
            notes.append(f"Only a game's first {SAMPLES} samples are kept, so 'halfway' may come too early.")
        return notes

    def _typical(self, courses: Sequence[Course]) -> int:
        length = median_low(self._games.played[one.number].decisions for one in courses)
        return next(one.number for one in courses if self._games.played[one.number].decisions == length)

    def _foretells(self, figure: FigureTrack, sign: Sign) -> None:
        rule, when = sign.rule, f"'{figure.title}', {_when(figure, sign.moment)}"
        if isinstance(rule, Leader):
            fitting = [one for one in sign.games if rule.names(one.samples[sign.moment]) is not None]
            share = estimates.mean(sign.named(one) == one.winner for one in fitting)
            said = f"{when}: whoever has the {_most(rule)} wins {share} of the games."
        else:
            fitting = [one for one in sign.games if sign.named(one) == rule.above]
            rest = estimates.mean(
                one.winner == rule.above for one in sign.games if sign.named(one) != rule.above
            )
            share = estimates.mean(one.winner == rule.above for one in fitting)
            condition = f"it is at least {rule.least:,}"
            if len(fitting[0].samples[0]) > 1:
                condition = (
                    f"{self._title(0)} {'is' if len(self._teams[0]) == 1 else 'are'} {_ahead(rule.least)}"
                )
            wins = f"{share} of the wins go to {self._title(rule.above)}; otherwise {percent(rest.value)}"
            said = f"{when}: when {condition}, {wins}."
        shown = [one for one in fitting if sign.named(one) == one.winner] or fitting
        self._find("foretells", said, share, self._typical(shown), figure.name, sign.moment)

    def _settled(self, figure: FigureTrack, sign: Sign, length: int) -> None:
        said = (
            f"The result is mostly settled {_when(figure, sign.moment)}, of about {length}: "
            f"'{figure.title}' then names the winner in {sign.right} of the games still going, "
            f"against {percent(sign.guessing)} for a guess."
        )
        shown = [one for one in sign.games if sign.named(one) == one.winner != sign.favourite]
        self._find("settled by", said, sign.right, self._typical(shown), figure.name, sign.moment)

    def _overtaken(self, figure: FigureTrack, race: signs.Race) -> None:
        lost = {one.number: race.rule.margin(signs.halfway(one)) for one in race.overtaken}
        share = estimates.mean(one.number in lost for one in race.games)
        said = (
            f"Whoever has the {_most(race.rule)} in '{figure.title}' halfway through "
            f"is overtaken in {share} of the games. "
            f"The lead changes hands {race.changes:.1f} times a game."
        )
        shown = max(lost, key=lost.__getitem__) if lost else self._typical(race.games)
        self._find("overtaken", said, share, shown, figure.name)


def _most(rule: Leader) -> str:
    return "most" if rule.direction > 0 else "least"


def _ahead(least: int) -> str:
    if least < 0:
        return f"no more than {-least:,} behind"
    return {0: "level or ahead", 1: "ahead"}.get(least, f"at least {least:,} ahead")
