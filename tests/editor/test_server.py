"""The language server, through a real client."""

import asyncio
import subprocess
import sys

import pytest
import pytest_lsp
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities
from scratch import IDLE, START, write

pytestmark = pytest.mark.asyncio(loop_scope="module")
GAME = START + IDLE
COSTS = 'procedure play:\n  for k in Kind: log "{k.cost}"\n  draw "over"\n'


@pytest_lsp.fixture(
    config=ClientServerConfig([sys.executable, "-m", "scenarist", "lsp"]), scope="module", loop_scope="module"
)
async def client(lsp_client: LanguageClient):
    # Neovim would rather count in UTF-8.
    answer = await lsp_client.initialize_session(
        types.InitializeParams(client_capabilities("neovim@v0.11.0"))
    )
    assert answer.capabilities.position_encoding == "utf-16"
    yield
    await lsp_client.shutdown_session()


class Buffer:
    def __init__(self, client, path, text):
        self.client, self.text, self.version = client, text, 1
        self.uri = path if isinstance(path, str) else path.as_uri()
        self.id = types.TextDocumentIdentifier(self.uri)
        item = types.TextDocumentItem(self.uri, "scenarist", 1, text)
        client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def type(self, text):
        self.text, self.version = text, self.version + 1
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(self.version, self.uri),
                [types.TextDocumentContentChangeWholeDocument(text)],
            )
        )

    def close(self):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.id))

    def at(self, words):
        """Where these words last start."""
        *above, line = self.text[: self.text.rindex(words)].split("\n")
        return types.Position(len(above), len(line.encode("utf-16-le")) // 2)

    def after(self, edits):
        lines = [line.encode("utf-16-le") for line in self.text.split("\n")]
        newline, whole = "\n".encode("utf-16-le"), self.text.encode("utf-16-le")

        def offset(at):
            return sum(len(line + newline) for line in lines[: at.line]) + 2 * at.character

        for edit in sorted(edits, key=lambda edit: -offset(edit.range.start)):
            new = edit.new_text.encode("utf-16-le")
            whole = whole[: offset(edit.range.start)] + new + whole[offset(edit.range.end) :]
        return whole.decode("utf-16-le")

    async def shows(self, *codes):
        return await shown(self.client, self.uri, *codes)

    async def fixed_by(self, title, found):
        asked = types.CodeActionParams(self.id, found.range, types.CodeActionContext([found]))
        actions = {one.title: one for one in await self.client.text_document_code_action_async(asked)}
        return self.after(actions[title].edit.changes[self.uri])


def _codes(diagnostics):
    return [one.code for one in diagnostics]


async def shown(client, uri, *codes):
    async with asyncio.timeout(60):
        while uri not in client.diagnostics or _codes(client.diagnostics[uri]) != list(codes):
            await asyncio.sleep(0.02)
    return client.diagnostics[uri]


@pytest.fixture
def opened(client, tmp_path):
    buffers = []

    def open_buffer(text, name="scratch.scn"):
        buffers.append(Buffer(client, name if ":" in name else tmp_path / name, text))
        return buffers[-1]

    yield open_buffer
    for buffer in buffers:
        buffer.close()


@pytest.mark.parametrize("name", ["scratch.scn", "untitled:Untitled-1"])
async def test_an_error_comes_and_goes_as_i_type(opened, name):
    buffer = opened(START + 'const gold = 1\nprocedure play:\n  log "🎲🎲 {gould}"\n  draw "over"\n', name)
    (found,) = await buffer.shows("unknown-name")
    assert (found.range.start, found.range.end) == (buffer.at("gould"), buffer.at('}"'))
    buffer.type(await buffer.fixed_by("Change to 'gold'", found))
    assert "🎲🎲 {gold}" in buffer.text
    await buffer.shows()


async def test_parts_and_tests_are_checked_as_part_of_their_game(opened, client, tmp_path):
    write(tmp_path, GAME + 'include "parts/money"\nvariant rich "R":\n  value purse = 9\nvalue v = price\n')
    write(tmp_path, "const price = 1\n", "parts/money.scn")
    tests = opened('test "t" with rich:\n  expect purse == prize\n', "scratch.test.scn")
    (found,) = await tests.shows("unknown-name")
    assert found.range.start == tests.at("prize")

    # An unsaved edit of the part mends the test, and breaks the game, which is not even open.
    opened("const prize = 1\n", "parts/money.scn")
    await tests.shows()
    (found,) = await shown(client, (tmp_path / "scratch.scn").as_uri(), "unknown-name")
    assert "'price'" in found.message


@pytest.mark.parametrize(("broken", "blamed"), [("name,cost\nOgre,12\n", "units.csv"), (None, "scratch.scn")])
async def test_an_error_goes_when_another_program_mends_the_spreadsheet(
    opened, client, tmp_path, broken, blamed
):
    if broken:
        write(tmp_path, broken, "units.csv")
    opened(START + 'table Kind(cost: 0..9):\n  rows from "units.csv"\n' + COSTS)
    uri = (tmp_path / blamed).as_uri()
    async with asyncio.timeout(60):
        while not client.diagnostics.get(uri):
            await asyncio.sleep(0.02)
    write(tmp_path, "name,cost\nOgre,2\n", "units.csv")
    await shown(client, uri)


async def test_lint_follows_and_can_be_allowed(opened):
    buffer = opened(GAME + "const spare = 1\n")
    (found,) = await buffer.shows("unused")
    # The finding keeps to its line while the slower check is still to come.
    buffer.type("\n" + buffer.text)
    published = await buffer.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    (found,) = published.diagnostics
    assert found.range.start == buffer.at("spare")
    buffer.type(await buffer.fixed_by("Allow 'unused' here", found) + "const other = 1\n")
    while [one.range.start for one in await buffer.shows("unused")] != [buffer.at("other")]:
        await buffer.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)


async def test_a_missing_use_is_added(opened):
    buffer = opened(GAME + "var way: Direction or none\n")
    (found,) = await buffer.shows("unknown-name")
    assert (await buffer.fixed_by('Add use "hexes"', found)).split("\n")[1] == 'use "hexes"'


async def test_completion_hover_and_definition(opened, client):
    buffer = opened('scenario "S" extends "classics/kuhn-poker"\nvalue v = best_hand\nvalue w = dealer.  \n')
    items = await client.text_document_completion_async(types.CompletionParams(buffer.id, buffer.at("  ")))
    assert {item.label: item.detail for item in items}["stake"] == "field Side.stake: 1..2 = 1"

    hover = await client.text_document_hover_async(types.HoverParams(buffer.id, buffer.at("hand")))
    assert "value best_hand gives Side or none = only(" in hover.contents.value
    for words, line in (("hand", "value best_hand"), ("kuhn", 'game "Kuhn Poker"')):
        (place,) = await client.text_document_definition_async(
            types.DefinitionParams(buffer.id, buffer.at(words))
        )
        with open(place.uri.removeprefix("file://")) as file:
            assert file.readlines()[place.range.start.line].startswith(line)


@pytest.mark.parametrize("untidy", [False, True])
async def test_references_and_rename(opened, client, tmp_path, untidy):
    other = write(tmp_path, 'test "t": expect gold == 0\n', "scratch.test.scn")
    text = GAME + 'var gold: 0..9\nprocedure p:\n  log "🎲 gold {gold}"\n'
    text = text.replace("\n", "\r\n").replace("  log", "\tlog") if untidy else text
    buffer = opened(text)
    asked = types.ReferenceParams(types.ReferenceContext(False), buffer.id, buffer.at("gold"))
    places = await client.text_document_references_async(asked)
    assert [(one.uri, one.range.start) for one in places] == [
        (buffer.uri, buffer.at("gold")),
        (other.as_uri(), types.Position(0, 17)),
    ]
    edit = await client.text_document_rename_async(types.RenameParams(buffer.id, buffer.at("gold"), "coins"))
    assert buffer.after(edit.changes[buffer.uri]) == text.replace("r gold", "r coins").replace(
        "{gold", "{coins"
    )
    assert len(edit.changes[other.as_uri()]) == 1
    with pytest.raises(JsonRpcException, match="would cause an error"):
        await client.text_document_rename_async(types.RenameParams(buffer.id, buffer.at("gold"), "red"))


async def test_outline_and_formatting(opened, client):
    buffer = opened(GAME + 'table T: a,b\nrule r "Why":\n      after play:  nothing\n')
    found = await client.text_document_document_symbol_async(types.DocumentSymbolParams(buffer.id))
    assert [(one.name, [child.name for child in one.children]) for one in found] == [
        *((name, []) for name in ("Scratch", "red", "blue", "play")),
        ("T", ["a", "b"]),
        ("r", ["after play: nothing"]),
    ]
    asked = types.DocumentFormattingParams(buffer.id, types.FormattingOptions(2, True))
    tidy = buffer.after(await client.text_document_formatting_async(asked))
    assert "table T: a, b\n" in tidy and tidy.endswith("\n  after play: nothing\n")


async def test_without_pygls_the_command_says_what_to_install():
    code = "import sys; sys.modules['pygls'] = None; from scenarist.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", code, "lsp"], capture_output=True, text=True, check=False)
    assert done.returncode == 2 and "scenarist[lsp]" in done.stderr
