"""The protocol counts lines from 0, and columns in UTF-16 units. The compiler counts characters."""

from bisect import bisect_left

from lsprotocol import types

from scenarist.support.diagnostics import Place, SourceFile, Span


def _units(text: str) -> int:
    return len(text) + sum(ord(character) > 0xFFFF for character in text)


def position(line: int, column: int, text: str) -> types.Position:
    return types.Position(line - 1, _units(text[: column - 1].ljust(column - 1)))


def range_of_place(place: Place) -> types.Range:
    start, end = (position(place.line, place.column + more, place.excerpt) for more in (0, place.width))
    return types.Range(start, end)


def _position_at(file: SourceFile, offset: int, more: int = 0) -> types.Position:
    place = Span(file, offset, offset).place()
    return position(place.line, place.column + more, place.excerpt)


def range_of(span: Span) -> types.Range:
    start = _position_at(span.file, span.start)
    return types.Range(start, _position_at(span.file, span.end - 1, 1) if span.end > span.start else start)


def offset_of(file: SourceFile, at: types.Position) -> int:
    """By search, since a tidied file's text is not character for character what the editor holds."""

    def where(offset: int) -> tuple[int, int]:
        found = _position_at(file, offset)
        return found.line, found.character

    offset = min(bisect_left(range(len(file.text) + 1), (at.line, at.character), key=where), len(file.text))
    # A position past the end of a line means the end of that line.
    return offset - 1 if offset and where(offset)[0] > at.line else offset
