"""The `perft` command."""

from typing import Annotated

from scenarist import pipeline
from scenarist.cli import flags, output
from scenarist.cli.parameters import Option
from scenarist.matches.perft import perft as count


def perft(
    target: flags.Target,
    setup: flags.SetUp,
    depth: Annotated[int, Option(within=(1, 200), help="The greatest length to count.")],
    engine: flags.Engine = "wasm",
    as_json: flags.Json = False,
) -> None:

    with output.progress("Counting", 1) as advance:
        counts = count(pipeline.load(target, setup), depth, engine, advance)
    if as_json:
        output.as_json({"counts": counts})
    else:
        output.table(
            [("length", "sequences"), *((n, f"{c:,}") for n, c in enumerate(counts, 1))], right=(0, 1)
        )
