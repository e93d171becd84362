"""Times the language server through a real client: python tests/benchmarks/editing.py [TARGET] [EDITS]

Each figure runs from a message to its answer. CPU is that of the server's first process, on Linux.
"""

import asyncio
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

from lsprotocol import types
from pytest_lsp import client_capabilities, make_test_lsp_client

from scenarist.front import sources

RULE = '\nrule measured "A rule that is being typed":\n  before play:\n    log "{%s}"\n'


def cpu_seconds(pid):
    stats = Path(f"/proc/{pid}/schedstat")
    return int(stats.read_text().split()[0]) / 1e9 if stats.exists() else float("nan")


async def measure(target, edits, folder):
    client, times = make_test_lsp_client(), defaultdict(list)
    await client.start_io(sys.executable, "-m", "scenarist", "lsp")
    await client.initialize_session(types.InitializeParams(client_capabilities("visual-studio-code")))
    source = sources.locate(target)
    # Beside its own parts, if it has any. Nothing is written there.
    uri = ((source.parent if "include " in source.read_text() else folder) / "measured.scn").as_uri()
    text, name, version = source.read_text(), types.TextDocumentIdentifier(uri), 0

    @contextmanager
    def timing(what):
        began, cpu = time.perf_counter(), cpu_seconds(client._server.pid)
        yield
        times[what].append((time.perf_counter() - began, cpu_seconds(client._server.pid) - cpu))

    async def until(words):
        while not any(words in one.message for one in client.diagnostics.get(uri, [])):
            await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)

    def type_in(more):
        nonlocal version
        version += 1
        change = types.TextDocumentContentChangeWholeDocument(text + more)
        edited = types.VersionedTextDocumentIdentifier(version, uri)
        client.text_document_did_change(types.DidChangeTextDocumentParams(edited, [change]))

    with timing("opening the file"):
        item = types.TextDocumentItem(uri, "scenarist", 0, text + RULE % "opened")
        client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        await until("'opened'")
    type_in("const spare_at_first = 1\n")
    await until("spare_at_first")
    cursor = types.Position(text.count("\n") + 3, 10)
    for number in range(edits):
        with timing("an error, after an edit"):
            type_in(RULE % f"slip_{number}")
            await until(f"'slip_{number}'")
        with timing("completion"):
            assert await client.text_document_completion_async(types.CompletionParams(name, cursor))
        with timing("hover"):
            assert await client.text_document_hover_async(
                types.HoverParams(name, types.Position(cursor.line - 1, 10))
            )
        with timing("a lint warning, after an edit"):
            type_in(f"const spare_{number} = 1\n")
            await until(f"'spare_{number}'")
    await client.shutdown_session()
    await client.stop()
    return times


def main(target="wizard-kings/booty-raid", edits="20"):
    with tempfile.TemporaryDirectory() as folder:
        times = asyncio.run(measure(target, int(edits), Path(folder)))
    print(f"{target:32}{'median ms':>10}{'worst ms':>10}{'CPU ms':>10}")
    for what, pairs in times.items():
        walls, cpus = zip(*pairs, strict=True)
        figures = (statistics.median(walls), max(walls), statistics.median(cpus))
        print(f"{what:32}" + "".join(f"{1000 * figure:10.0f}" for figure in figures))


if __name__ == "__main__":
    main(*sys.argv[1:])
