"""YAML text in; mappings, lists and scalars out, with their places.

A scalar stays the text that was written. YAML's own guesses at types (`no`, `010`, `1e3`) never apply.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from scenarist.front.syntax.layout import Comment
from scenarist.front.syntax.tidy import DASHES, INVISIBLE, SPACES, plain_name
from scenarist.front.syntax.traced import Traced, join
from scenarist.support.diagnostics import ScenarioError, SourceFile, Span, error
from scenarist.support.limits import DEEPEST_YAML, MOST_FIELDS, MOST_REPEATED_BY_ALIASES, MOST_ROWS

_REMARK = re.compile(r"(?m)#.*|^ *\n")
_GAP = f"[ \\t{SPACES}{INVISIBLE}]"
_LEAD = re.compile(f"(?m)^{_GAP}*(?:[-{DASHES}]{_GAP}+)*(?:\\w(?:\\w|{_GAP}\\w)*{_GAP}*:{_GAP}+)?|{_GAP}+$")
_UNTIDY = re.compile(f"([{SPACES}])|([{DASHES}])|[{INVISIBLE}]")
_CURLY = "(?P<open>[\u201c\u201d\u201e\u2018])(?P<inside>[^\n]*?)[\u201c\u201d\u2019]"
_QUOTED_VALUE = re.compile(f"(?m)^ *(?:- +)*(?:\\w[\\w ]*: +)?{_CURLY}(?= *$| +#)")
_FLOW_LINE = re.compile(r"(?m)^ *(?:- +)*(?:\w[\w ]*: +)?[\[{].*")
_IN_FLOW = re.compile(f'"[^"\n]*"|(?<=[\\[{{,:]){_GAP}*(?:{_CURLY}(?= *[,\\]}}]))?')


@dataclass
class Scalar:
    span: Span
    text: Traced
    # "" if plain, else one of ' " | >
    style: str


@dataclass
class Items:
    span: Span
    items: list[Value] = field(default_factory=list)


@dataclass
class Mapping:
    span: Span
    pairs: dict[str, tuple[Scalar, Value]] = field(default_factory=dict)


Value = Scalar | Items | Mapping


class Tree:
    def __init__(self, file: SourceFile, tab: int) -> None:
        self._file, self._source = file, _tidy(Traced.of(file.text), tab)
        self._anchors: dict[str, tuple[Value, int]] = {}
        self._size = self._repeated = 0
        self._scalars: list[tuple[int, int]] = []
        self.problems: list[ScenarioError] = []
        self.root: Value | None = None
        try:
            self._events = self._parsed()
            for event in self._events:
                if isinstance(event, events.DocumentStartEvent):
                    self._document(event)
        except YAMLError as problem:
            raise self._explained(problem) from None

    def _parsed(self) -> Iterator[events.Event]:
        """ruamel.yaml lets Python's own errors out for an escape past Unicode and for an unknown version."""
        at = 0
        try:
            for event in YAML(typ="safe", pure=True).parse(self._source.text):
                at = event.end_mark.index
                yield event
        except (AssertionError, OverflowError, ValueError):
            escape = re.compile(r"\\U(?!000|0010)[0-9a-fA-F]{8}").search(self._source.text, at)
            version = re.compile(r"(?m)^%YAML(?! +1\.[12]\b).*").search(self._source.text, at)
            message = (
                "This version of YAML is unknown." if version else "This escape stands for no character."
            )
            found = version or escape
            raise error(
                "syntax", self._span(*found.span() if found else (at, at)), message, "Remove it."
            ) from None

    def remarks(self) -> list[Comment]:
        """The comments between the scalars, and the blank lines as empty ones."""
        text, found, done = self._source.text, [], 0
        for start, end in [*self._scalars, (len(text), len(text))]:
            for one in _REMARK.finditer(text, done, start):
                is_alone = not text[text.rfind("\n", 0, one.start()) + 1 : one.start()].strip()
                if not re.match(r"# *yaml-language-server:", one[0]):
                    found.append(Comment(self._source.origins[one.start()], one[0].strip(), is_alone))
            done = end
        return found

    def _span(self, start: int, end: int) -> Span:
        origins = self._source.origins or [0]
        first, last = (origins[min(at, len(origins) - 1)] for at in (start, max(start, end - 1)))
        return Span(self._file, first, last + 1)

    def _document(self, start: events.Event) -> None:
        value = self._value(next(self._events), 0)
        if isinstance(value, Scalar) and not value.text:
            return
        if self.root is not None:
            span, hint = self._span(start.start_mark.index, start.end_mark.index), "Give each its own file."
            raise error("syntax", span, "A second YAML document starts here.", hint)
        self.root = value

    def _value(self, event: events.Event, depth: int) -> Value:
        span, before = self._span(event.start_mark.index, event.end_mark.index), self._size
        if isinstance(event, events.AliasEvent):
            return self._alias(event.anchor, span)
        assert isinstance(event, events.ScalarEvent | events.CollectionStartEvent)
        if event.tag is not None:
            hint = "Remove it. If the ! is part of the value, put the value in quotes."
            raise error("syntax", span, "A YAML tag has no meaning in a scenario.", hint)
        if depth > DEEPEST_YAML:
            raise error("limit", span, "This is nested too deeply.", f"The most is {DEEPEST_YAML} levels.")
        self._size += 10
        made: Value
        if isinstance(event, events.ScalarEvent):
            made = self._scalar(event, span)
        else:
            inner: list[Value] = []
            is_list = isinstance(event, events.SequenceStartEvent)
            # Nothing in a game is longer, and the rest of the file would take long to read.
            most, each = (MOST_ROWS, 1) if is_list else (MOST_FIELDS, 2)
            while not isinstance(following := next(self._events), events.CollectionEndEvent):
                if len(inner) == most * each:
                    raise error("limit", span, "This has too many entries.", f"The most is {most:,}.")
                inner.append(self._value(following, depth + 1))
            made = Items(span, inner) if is_list else self._mapping(span, inner)
        if event.anchor:
            self._anchors[event.anchor] = made, self._size - before
        return made

    def _alias(self, name: str, span: Span) -> Value:
        if name not in self._anchors:
            hint = f"Mark an earlier value with &{name}, or put this one in quotes."
            raise error("syntax", span, f"There is no anchor '{name}' for this alias.", hint)
        value, size = self._anchors[name]
        self._size, self._repeated = self._size + size, self._repeated + size
        if self._repeated > MOST_REPEATED_BY_ALIASES:
            hint = f"They may repeat about {MOST_REPEATED_BY_ALIASES:,} characters. Use a 'const' instead."
            raise error("limit", span, "The aliases of this file repeat too much.", hint)
        return value

    def _scalar(self, event: events.ScalarEvent, span: Span) -> Scalar:
        source, value, style = self._source, event.value, event.style or ""
        start, end = event.start_mark.index, event.end_mark.index
        if style in ("|", ">"):
            start = min(end, source.text.find("\n", start) + 1 or end)
            end = start + len(source.text[start:end].rstrip())
        self._scalars.append((start, end))
        self._size += len(value)
        if re.search("[\0\ud800-\udfff]", value):
            raise error("syntax", span, "An escape here stands for no character.", "Remove it.")
        origins, at = [], start
        for piece in re.findall(r"\S+|\s+", value):
            found = -1 if piece.isspace() else source.text.find(piece, at, min(end, at + len(piece) + 400))
            if found < 0:
                origins += [source.origins[min(at, len(source) - 1)]] * len(piece)
            else:
                at = found + len(piece)
                origins += source.origins[found:at]
        return Scalar(span, Traced(value, origins), style)

    def _mapping(self, span: Span, inner: list[Value]) -> Mapping:
        made = Mapping(span)
        merged: list[Value] = []
        for key, value in zip(inner[::2], inner[1::2], strict=True):
            if not isinstance(key, Scalar):
                hint = "If this is text that starts with a brace or a bracket, put it in quotes."
                raise error("syntax", key.span, "A key must be plain words.", hint)
            name = plain_name(key.text.text).strip()
            if isinstance(value, Scalar) and not value.text and not value.style:
                value.span = key.span
            if name == "<<" and not key.style:
                merged += value.items if isinstance(value, Items) else [value]
            elif name in made.pairs:
                first = ("The first is here.", made.pairs[name][0].span)
                hint = "Keep one of them, or start a new entry with '- '."
                self.problems.append(error("duplicate", key.span, f"'{name}' is given twice.", hint, first))
            else:
                made.pairs[name] = key, value
        for other in merged:
            if not isinstance(other, Mapping):
                raise error("syntax", other.span, "'<<' takes the keys of a mapping.", "Give it one.")
            made.pairs |= {name: pair for name, pair in other.pairs.items() if name not in made.pairs}
        return made

    def _explained(self, problem: YAMLError) -> ScenarioError:
        if not isinstance(problem, MarkedYAMLError):
            at = getattr(problem, "position", 0)
            return error("syntax", self._span(at, at), "YAML does not allow this character.", "Remove it.")
        said, context = str(problem.problem), str(problem.context)
        is_open = "end of stream" in said or "simple key" in context or "<stream end>" in said
        mark = (problem.context_mark if is_open else None) or problem.problem_mark or problem.context_mark
        if "mapping values" in said:
            hint = "Put a value that holds ': ' in single quotes, and line each key up with those above it."
        elif "'\\t'" in said:
            hint = "Use spaces here, not a tab."
        elif "flow" in context or "quoted" in context:
            hint = "Close each bracket and quote. Put a value that holds one of , : [ ] { } in single quotes."
        else:
            hint = "Check the indentation. If a value only starts with a quote or a sign, quote all of it."
        return error("syntax", self._span(mark.index, mark.index), f"This is not valid YAML: {said}.", hint)


def _tidy(text: Traced, tab: int) -> Traced:
    """Mends YAML's own signs: indentation, the dash of a list, and the quotes round a whole value."""

    def plain(part: Traced) -> Traced:
        return part.sub(_UNTIDY, lambda found: " " if found[1] else "-" if found[2] else "")

    def spaced(part: Traced) -> Traced:
        part = plain(part).sub(re.compile(r"^[ \t]+"), lambda found: found[0].expandtabs(tab))
        return part.sub(re.compile("\t"), lambda _: " ")

    def straightened(whole: Traced, found: re.Match[str]) -> Traced:
        part = whole[found.start() : found.end()]
        if not found["open"]:
            return part if found[0].startswith('"') else spaced(part)
        inside = whole[found.start("inside") : found.end("inside")]
        if found["open"] == "\u2018":
            mark, inside = "'", inside.sub(re.compile("\u2019\u2019"), lambda _: "''")
        elif re.search('["\u201c\u201d]', inside.text):
            return part
        else:
            mark = '"'
        quote = Traced.at(mark, whole.origins[found.start("open")])
        return join([spaced(whole[found.start() : found.start("open")]), quote, inside, quote])

    def flow(line: Traced) -> Traced:
        return line.sub(_IN_FLOW, lambda found: straightened(line, found) if found[0] else "")

    if text.text.isascii() and "\t" not in text.text:
        return text
    led = text.sub(_LEAD, lambda found: spaced(text[found.start() : found.end()]) if found[0] else "")
    quoted = led.sub(_QUOTED_VALUE, lambda found: straightened(led, found))
    return quoted.sub(_FLOW_LINE, lambda found: flow(quoted[found.start() : found.end()]))
