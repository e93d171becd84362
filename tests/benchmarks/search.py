"""Sets the bot `mcts` beside OpenSpiel's C++ search at connect four: simulations a second, and a match.

    python tests/benchmarks/search.py [--games 400] [--simulations 1000] [--seed 0]

Both run on one thread and are timed in CPU time, over all their moves in the match. OpenSpiel's bot has the
settings of its own example: one random rollout, an exploration constant of 2, and its solver on.
"""

import argparse
import time

import pyspiel

from scenarist import pipeline
from scenarist.bots.seats import Bot
from scenarist.matches.match import Match


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--simulations", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0, help="that of the first game")
    arguments = parser.parse_args()
    ours, theirs = pipeline.load("classics/connect-four"), pyspiel.load_game("connect_four")
    match, bot = Match(ours, listeners=(), started=False), Bot("mcts", arguments.simulations)
    results = {1: 0, 0: 0, -1: 0}
    seconds, simulations = {"scenarist": 0.0, "OpenSpiel": 0.0}, {"scenarist": 0, "OpenSpiel": 0}
    for number in range(arguments.seed, arguments.seed + arguments.games):
        evaluator = pyspiel.RandomRolloutEvaluator(1, number)
        rival = pyspiel.MCTSBot(theirs, evaluator, 2.0, arguments.simulations, 1000, True, number, False)
        state, our_player, match.seed = theirs.new_initial_state(), number % 2, number
        match.restart()
        while not state.is_terminal():
            start = time.process_time()
            if state.current_player() == our_player:
                (column,) = match.advice(bot)
                # With one legal move, ours does not search.
                name, action, done = "scenarist", column - 1, bot.simulations * (len(match.options()) > 1)
            else:
                root = rival.mcts_search(state)
                # Its solver stops early once it has proved the result.
                name, action, done = "OpenSpiel", root.best_child().action, root.explore_count
            seconds[name] += time.process_time() - start
            simulations[name] += done
            state.apply_action(action)
            match.choose(action + 1)
        results[int(state.returns()[our_player])] += 1
    for name, spent in seconds.items():
        print(f"{name}: {simulations[name] / spent:,.0f} simulations a second")
    score = (results[1] + results[0] / 2) / arguments.games
    print(f"scenarist won {results[1]}, drew {results[0]} and lost {results[-1]}: a score of {score:.1%}")


if __name__ == "__main__":
    main()
