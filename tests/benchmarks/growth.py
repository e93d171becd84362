"""Measures how time and memory grow with a scenario: Total War, and the same 3 and 10 times as large.

    python tests/benchmarks/growth.py [SIZE...]

Each size has its own process and an empty cache. Times are of the processor, on one thread.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scenarist import pipeline
from scenarist.bots.seats import bots_for
from scenarist.matches.playouts import Playouts
from scenarist.runtime.compiled.memory import Slot

# What Total War has for two players.
MAPS, BLOCK_LIMIT, BLOCKS_IN_PLAY, RULES = 2, 124, 40, 57
DECISIONS = 2000
CLAUSES = (
    "modify firepower(block) + 1 when block.at == {hex}",
    "forbid may_disband(block) when block.at == {hex}",
    'after open_battle(hex) when hex == {hex}: log "The ground shakes."',
)


def scenario(size):
    more = size - 1
    plains = [f"plain_{n}" for n in range(MAPS * more)]
    slots = ["any_map chosen by red", "any_map chosen by blue", *plains]
    width = max(n for n in range(1, len(slots) + 1) if len(slots) % n == 0 and n * n <= 2 * len(slots))
    lines = [f'scenario "Total War times {size}" extends "wizard-kings/total-war"', "board:"]
    lines += ["  | " + " | ".join(slots[n : n + width]) + " |" for n in range(0, len(slots), width)]
    if more:
        lines += [f"extend Map: {', '.join(plains)}", f"const plains = [{', '.join(plains)}]"]
        lines += ["set any_map = Map - plains", f"set block_limit = {BLOCK_LIMIT * size}"]
        lines += [
            'rule open_land "A plain is all clear":',
            "  modify drawn_ground(map) = clear when map in plains",
            'rule levies "Each plain raises blocks for both sides":',
            "  before game_turn when turn <= 1:",
            "    for map in plains:",
            "      for side in Side:",
            "        let model = first(block in blocks_of(side) where not is_token(block))",
            f"        repeat {BLOCKS_IN_PLAY // MAPS // 2}:",
            "          let hex = random(h in slot_hexes(map.slot) where is_land(h) and not hostile(side, h))",
            "          if model != none and hex != none:",
            "            new Block(owner: side, controller: side, type: model.type, steps: 1, at: hex)",
        ]
    for n in range(RULES * more):
        row, column = divmod(n, 6 * width)
        hex = f"hex_at({column}, {2 * row + column % 2})"
        lines += [f'rule local_{n} "A custom of one place":', "  " + CLAUSES[n % 3].format(hex=hex)]
    return "\n".join(lines) + "\n"


def timed(work):
    began = time.process_time()
    return work(), time.process_time() - began


def measure(path):
    # Parsing the base game is the same at every size, and would hide the growth.
    pipeline.test_plan("wizard-kings/total-war")
    game, compiling = timed(lambda: pipeline.load(path))
    found, linting = timed(lambda: pipeline.lint(path))
    assert not (wrong := [one for one in found if one.severity == "error"]), wrong
    rows = {table.name: len(table.rows) for table in game.tables}
    figures = {"hexes": rows["Hex"], "blocks": rows["Block"], "rules": len(game.about.rules)}
    figures |= {"lint, s": linting, "compile, s": compiling}
    for bot in ("random", "strategy"):
        playouts, spent = timed(lambda bot=bot: Playouts(game, "wasm", bots_for(game, [bot]), DECISIONS))
        figures.setdefault("machine code, s", spent)
        machine = playouts.machine
        _, spent = timed(lambda p=playouts: p.play(1, 0, 3, p.machine.layout.log + 2**22))
        figures[f"{bot} decision, µs"] = spent / machine[Slot.PLAYED_DECISIONS] * 1e6
    return figures | {"peak memory, MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024}


def main(sizes):
    for number, size in enumerate(sizes):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "large.scn")
            path.write_text(scenario(size), encoding="utf-8")
            surroundings = {**os.environ, "SCENARIST_CACHE": str(Path(folder, "cache"))}
            figures = json.loads(subprocess.check_output([sys.executable, __file__, path], env=surroundings))
        if not number:
            print(f"| size | {' | '.join(figures)} |\n|{'---|' * (len(figures) + 1)}")
        cells = (f"{one:,.1f}" if isinstance(one, float) else f"{one:,}" for one in figures.values())
        print(f"| {size} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:] and sys.argv[1].endswith(".scn"):
        print(json.dumps(measure(sys.argv[1])))
    else:
        main([int(size) for size in sys.argv[1:]] or [1, 3, 10])
