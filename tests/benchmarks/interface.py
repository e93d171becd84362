"""Times a random walk through the Python interface beside pyspiel's, and `perft`, in processor time."""

import argparse
import random
import time

import pyspiel

import scenarist
from scenarist import pipeline
from scenarist.matches.perft import perft

GAMES = {"connect-four": "connect_four", "othello": "othello", "breakthrough": "breakthrough"}


def ours(game, choose):
    state = game.start(1)
    while state.result is None:
        state.apply(choose(state.options()))
    return state.decisions


def theirs(game, choose):
    state = game.new_initial_state()
    while not state.is_terminal():
        state.apply_action(choose(state.legal_actions()))
    return state.move_number()


def microseconds(walk, game, seconds):
    steps, choose, start = 0, random.Random(1).choice, time.process_time()
    while (spent := time.process_time() - start) < seconds:
        steps += walk(game, choose)
    return 1e6 * spent / steps


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=0.3)
    seconds = parser.parse_args().seconds
    print("| game | scenarist, µs a step | pyspiel | ratio |\n|---|--:|--:|--:|")
    for name, theirs_is in GAMES.items():
        walks = (ours, scenarist.load(f"classics/{name}")), (theirs, pyspiel.load_game(theirs_is))
        runs = [[microseconds(*walk, seconds) for walk in walks] for _ in range(5)]
        own, other = map(min, zip(*runs, strict=True))
        print(f"| {name} | {own:.1f} | {other:.1f} | {own / other:.1f} |")
    game = pipeline.load("classics/breakthrough")
    perft(game, 1)
    start = time.process_time()
    counted = sum(perft(game, 5))
    print(f"\nperft of breakthrough to depth 5: {counted / (time.process_time() - start):,.0f} a second")


if __name__ == "__main__":
    main()
