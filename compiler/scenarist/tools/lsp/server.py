"""Keeps track of the editor's documents, and publishes their diagnostics."""

import os
import re
from collections.abc import Generator
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from lsprotocol import types
from pygls import uris
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from scenarist.support.diagnostics import Diagnostic, Place, Span
from scenarist.tools.editor.shelf import Shelf
from scenarist.tools.lsp.checking import Checking
from scenarist.tools.lsp.positions import offset_of, range_of, range_of_place

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}


class _Protocol(LanguageServerProtocol):
    @lsp_method(types.INITIALIZE)
    def lsp_initialize(self, params: types.InitializeParams) -> Generator[Any, Any, types.InitializeResult]:
        """pygls would agree to the client's favourite encoding. Every client knows UTF-16."""
        if params.capabilities.general:
            params.capabilities.general.position_encodings = None
        return (yield from super().lsp_initialize(params))


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__(
            "scenarist", version("scenarist"), types.TextDocumentSyncKind.Full, protocol_cls=_Protocol
        )
        self.checking = Checking(self._publish)
        # As the editor spells them.
        self._uris: dict[Path, str] = {}

    @property
    def folders(self) -> list[Path]:
        named = [folder.uri for folder in self.workspace.folders.values()] or [self.workspace.root_uri]
        return [self.path_of(uri) for uri in named if uri]

    def path_of(self, uri: str) -> Path:
        """A buffer that was never saved counts as a file in the current folder."""
        on_disk = uris.to_fs_path(uri) if uris.uri_scheme(uri) == "file" else None
        path = Path(os.path.abspath(on_disk or f"{quote(uri, safe='')}.scn"))
        self._uris[path] = uri
        return path

    def uri_of(self, path: str | Path) -> str:
        return self._uris.get(Path(path)) or Path(os.path.abspath(path)).as_uri()

    def location(self, span: Span) -> types.Location:
        return types.Location(self.uri_of(span.file.path), range_of(span))

    def cursor(self, uri: str, at: types.Position) -> tuple[Shelf, Path, int]:
        shelf, path = self.checking.shelf(), self.path_of(uri)
        parsed = shelf.parsed(path)
        return shelf, path, offset_of(parsed.file, at) if parsed else 0

    def diagnostic(self, found: Diagnostic) -> types.Diagnostic:
        def related(note: str, place: Place) -> types.DiagnosticRelatedInformation:
            return types.DiagnosticRelatedInformation(
                types.Location(self.uri_of(place.file), range_of_place(place)), note
            )

        return types.Diagnostic(
            range_of_place(found.place),
            f"{found.message} {found.hint}",
            severity=_SEVERITIES[found.severity],
            code=found.code,
            source="scenarist",
            related_information=[related(*one) for one in found.related] or None,
        )

    def _publish(self, path: Path, found: list[Diagnostic]) -> None:
        uri = self.uri_of(path)
        edition = self.workspace.get_text_document(uri).version if path in self.checking.texts else None
        self.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(uri, [self.diagnostic(one) for one in found], edition)
        )

    def take_text(self, uri: str) -> None:
        text = self.workspace.get_text_document(uri).source
        self.checking.edit(self.path_of(uri), re.sub(r"\r\n?", "\n", text))


server = Server()


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def opened(params: types.DidOpenTextDocumentParams) -> None:
    server.take_text(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def changed(params: types.DidChangeTextDocumentParams) -> None:
    server.take_text(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def closed(params: types.DidCloseTextDocumentParams) -> None:
    server.checking.close(server.path_of(params.text_document.uri))


@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def changed_on_disk(params: types.DidChangeWatchedFilesParams) -> None:
    for change in params.changes:
        server.checking.touch(server.path_of(change.uri))
