"""Answers the editor's questions."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from lsprotocol import types
from lsprotocol.types import CompletionItemKind, SymbolKind
from pygls.exceptions import JsonRpcException

from scenarist.support.diagnostics import ScenarioError, Span, UsageError
from scenarist.tools.editor import references
from scenarist.tools.editor.completion import suggestions
from scenarist.tools.editor.fixes import fixes
from scenarist.tools.editor.lookup import file_named_at, meaning_at
from scenarist.tools.editor.outline import Heading, outline
from scenarist.tools.forms.formatter import format_text
from scenarist.tools.lsp.positions import position, range_of, range_of_place
from scenarist.tools.lsp.server import server

_ICONS = {
    ("procedure", "script", "value", "function", "call"): (CompletionItemKind.Function, SymbolKind.Function),
    ("action", "test"): (CompletionItemKind.Method, SymbolKind.Method),
    ("table", "grid", "piece", "extension"): (CompletionItemKind.Struct, SymbolKind.Struct),
    ("row", "side", "window"): (CompletionItemKind.EnumMember, SymbolKind.EnumMember),
    ("field",): (CompletionItemKind.Field, SymbolKind.Field),
    ("const", "option", "variant", "setting", "thing"): (CompletionItemKind.Constant, SymbolKind.Constant),
    ("var", "local"): (CompletionItemKind.Variable, SymbolKind.Variable),
    ("file", "header"): (CompletionItemKind.Module, SymbolKind.Module),
    ("key",): (CompletionItemKind.Property, SymbolKind.Property),
    ("keyword",): (CompletionItemKind.Keyword, SymbolKind.Key),
}


def _icons(kind: str) -> tuple[CompletionItemKind, SymbolKind]:
    others = CompletionItemKind.Event, SymbolKind.Event
    return next((icons for kinds, icons in _ICONS.items() if kind in kinds), others)


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except (UsageError, ScenarioError) as problem:
        raise JsonRpcException(str(problem), types.LSPErrorCodes.RequestFailed.value) from None


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=[".", "{", '"']))
def complete(params: types.CompletionParams) -> list[types.CompletionItem]:
    shelf, path, offset = server.cursor(params.text_document.uri, params.position)
    if (parsed := shelf.parsed(path)) is None:
        return []
    start, found = suggestions(shelf, path, parsed.file.text, offset)
    typed = range_of(Span(parsed.file, start, offset))
    return [
        types.CompletionItem(
            one.label,
            kind=_icons(one.kind)[0],
            detail=one.signature or None,
            documentation=one.about or None,
            sort_text=f"{one.rank}{one.label}",
            filter_text=one.text or None,
            insert_text=one.text or None,
            # Editors find the start of a plain word themselves, and thousands of ranges are slow to send.
            text_edit=types.TextEdit(typed, one.label) if one.kind == "file" else None,
        )
        for one in found
    ]


@server.feature(types.TEXT_DOCUMENT_HOVER)
def hover(params: types.HoverParams) -> types.Hover | None:
    meaning = meaning_at(*server.cursor(params.text_document.uri, params.position))
    if meaning is None:
        return None
    parts = []
    for signature, about in meaning.descriptions:
        # An author's words are shown as they are, never as Markdown.
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", signature))])
        plain = re.sub(r"([][\\`*_<>#|~!&])", r"\\\1", about)
        parts.append(f"{fence}scenarist\n{signature}\n{fence}\n{plain}".strip())
    return types.Hover(
        types.MarkupContent(types.MarkupKind.Markdown, "\n\n".join(parts)), range_of(meaning.span)
    )


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def definition(params: types.DefinitionParams) -> list[types.Location]:
    cursor = server.cursor(params.text_document.uri, params.position)
    if file := file_named_at(*cursor):
        return [server.location(file)]
    meaning = meaning_at(*cursor)
    return [server.location(span) for span in meaning.places] if meaning else []


@server.feature(types.TEXT_DOCUMENT_REFERENCES)
def find_references(params: types.ReferenceParams) -> list[types.Location]:
    shelf, path, offset = server.cursor(params.text_document.uri, params.position)
    if (meaning := meaning_at(shelf, path, offset)) is None:
        return []
    uses = references.uses_of(shelf, meaning, server.folders)
    everything = params.context.include_declaration
    return [server.location(span) for span in uses.spans if everything or span not in uses.defining]


@server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
def prepare_rename(params: types.PrepareRenameParams) -> types.Range:
    with _refusing():
        meaning = meaning_at(*server.cursor(params.text_document.uri, params.position))
        return range_of(references.renamable(meaning).span)


@server.feature(types.TEXT_DOCUMENT_RENAME)
def rename(params: types.RenameParams) -> types.WorkspaceEdit:
    with _refusing():
        cursor = server.cursor(params.text_document.uri, params.position)
        edits = references.rename(*cursor, params.new_name, server.folders)
    changes = defaultdict(list)
    for span, text in edits.items():
        changes[server.uri_of(span.file.path)].append(types.TextEdit(range_of(span), text))
    return types.WorkspaceEdit(dict(changes))


@server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def symbols(params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    def symbol(one: Heading) -> types.DocumentSymbol:
        ranges, children = (range_of(one.whole), range_of(one.name)), list(map(symbol, one.children))
        return types.DocumentSymbol(one.title, _icons(one.kind)[1], *ranges, one.detail, children=children)

    parsed = server.checking.shelf().parsed(server.path_of(params.text_document.uri))
    return list(map(symbol, outline(parsed.declarations))) if parsed else []


@server.feature(types.TEXT_DOCUMENT_FORMATTING)
def formatting(params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    path = server.path_of(params.text_document.uri)
    text = server.checking.texts.get(path, "")
    try:
        made = format_text(text, str(path))
    except ScenarioError:
        # The error is on show already, and saving a half-written file should not raise an alarm.
        return []
    last = text.rpartition("\n")[2]
    whole = types.Range(types.Position(0, 0), position(text.count("\n") + 1, len(last) + 1, last))
    return [] if made == text else [types.TextEdit(whole, made)]


@server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
def quick_fixes(params: types.CodeActionParams) -> list[types.CodeAction]:
    uri, actions = params.text_document.uri, []
    path = server.path_of(uri)
    parsed, lines = server.checking.shelf().parsed(path), server.checking.texts.get(path, "").split("\n")
    for found in server.checking.shown.get(path, []):
        line = found.place.line - 1
        is_asked = params.range.start.line <= line <= params.range.end.line
        if parsed is None or not is_asked or lines[line : line + 1] != [found.place.excerpt]:
            continue
        for fix in fixes(found, parsed):
            at = range_of_place(replace(found.place, line=fix.line, column=fix.column, width=fix.width))
            actions.append(
                types.CodeAction(
                    fix.title,
                    kind=types.CodeActionKind.QuickFix,
                    diagnostics=[server.diagnostic(found)],
                    is_preferred=fix.is_preferred,
                    edit=types.WorkspaceEdit({uri: [types.TextEdit(at, fix.text)]}),
                )
            )
    return actions
