"""Measures the games' strategies: whether their games end, and how they fare against `random`.

    python tests/benchmarks/strategies.py [--games 100] [--jobs N] [TARGET...]

"Against random" is the share of all games that the strategy wins alone, averaged over the two seats. "Acts"
is the least, over the seats, of the share of a seat's decisions that were not a pass, in three games.
"""

import argparse
import os
from collections import Counter

from scenarist import pipeline
from scenarist.balance.simulation import simulate
from scenarist.bots.seats import bots_for
from scenarist.front import sources
from scenarist.matches.match import Match
from scenarist.runtime.compiled.memory import Tag

SEED = 1
HEADINGS = ("game", "wins", "draws", "ended", "decisions", "acts", "against random")


def least_active(game) -> float:
    decisions, acts = Counter(), Counter()
    for seed in range(3):
        match = Match(game, seed, started=False)
        match.play_out(2000)
        for event in (event for event in match.events if event.tag == Tag.DECISION):
            decisions[event.parts[0]] += 1
            acts[event.parts[0]] += event.parts[2] != "pass"
    return min(acts[seat] / max(decisions[seat], 1) for seat in game.seats)


def row(name: str, game, games: int, jobs: int) -> list[str]:
    def played(*bots: str, games: int = games):
        summary = simulate(game, games, SEED, jobs=jobs, bots=bots_for(game, bots))
        if summary.faults:
            found = summary.diagnostics[0]
            print(f"{name} {bots}: seed {found.seed}: {found.place.file}:{found.place.line}: {found.message}")
        return summary

    own = played()
    wins = ", ".join(f"{seat} {won / games:.0%}" for seat, won in (own.wins | own.automaton_wins).items())
    against = ""
    if len(game.seats) == 2:
        duels = {seat: played("random", f"{seat}=strategy", games=games // 2) for seat in game.seats}
        is_shared = any(sum(duel.wins.values()) > duel.games - duel.draws for duel in [own, *duels.values()])
        won = sum(duel.wins[seat] for seat, duel in duels.items())
        against = "" if is_shared else f"{won / (games // 2 * 2):.0%}"
    ended = (games - own.unfinished - own.faults) / games
    figures = [f"{own.draws / games:.0%}", f"{ended:.0%}", f"{own.decisions / games:,.0f}"]
    return [f"`{name}`", wins, *figures, f"{least_active(game):.0%}", against]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("targets", nargs="*", help="every bundled game with a strategy, if none is named")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    playable = [name for name, path in sources.bundled().items() if sources.first_line(path)[0] != "module"]
    print(f"| {' | '.join(HEADINGS)} |\n|{'---|' * len(HEADINGS)}")
    for name in arguments.targets or playable:
        if (game := pipeline.load(name)).has_strategy:
            print(f"| {' | '.join(row(name, game, arguments.games, arguments.jobs))} |", flush=True)


if __name__ == "__main__":
    main()
