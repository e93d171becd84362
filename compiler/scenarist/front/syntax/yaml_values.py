"""Writes one YAML value as a stretch of the language, in the style that its key asks for."""

import re
from itertools import pairwise

from scenarist.front.syntax import cell_text
from scenarist.front.syntax.layout import Comment, comments, goes_on, masked, open_brackets
from scenarist.front.syntax.tidy import tidy
from scenarist.front.syntax.traced import Traced, join
from scenarist.front.syntax.yaml_tree import Items, Mapping, Scalar, Value
from scenarist.support.diagnostics import ScenarioError, SourceFile, Span, error

# A name, perhaps with a field and with brackets, after `masked`.
NAME = r"\w+(?: *\. *\w+)?(?: *[(\[]x*[)\]])?"
_NULLS = ("", "~", "null", "Null", "NULL")
_TRUTHS = {"true": "yes", "false": "no"}


def misshapen(value: Value, key: str, wanted: str, hint: str) -> ScenarioError:
    found = {Scalar: "one value", Items: "a list", Mapping: "keys with values"}[type(value)]
    return error("schema", value.span, f"'{key}' takes {wanted}, not {found}.", hint)


def scalar(value: Value, key: str) -> Scalar:
    if not isinstance(value, Scalar):
        hint = "Put it in single quotes if it starts with [ or {, or holds ': '."
        raise misshapen(value, key, "one value", hint)
    if not value.style and value.text.text in _NULLS:
        hint = "Give it one, or leave the key out. The language's word for nothing is: none"
        raise error("schema", value.span, f"'{key}' has no value.", hint)
    return value


def items(value: Value, key: str) -> list[Value]:
    """One entry stands for a list of one."""
    return (
        value.items
        if isinstance(value, Items)
        else [scalar(value, key) if isinstance(value, Scalar) else value]
    )


def mapping(value: Value, key: str) -> Mapping:
    if not isinstance(value, Mapping):
        raise misshapen(
            value, key, "keys with values", "Write each as name: value, with a space after the colon."
        )
    return value


def text(value: Value, key: str) -> Traced:
    written = scalar(value, key)
    file, _, end = written.span
    if not written.style and re.match(r" #\w", file.text[end : end + 3]):
        hint = "Put the text in quotes, or put a space after the # of a comment."
        raise error("syntax", Span(file, end + 1, end + 2), "YAML ends the text at this #.", hint)
    words = cell_text.one_line(written.text) if "\n" in written.text.text else written.text
    if '"' in words.text:
        at = words.origins[words.text.index('"')]
        span, hint = written.span._replace(start=at, end=at + 1), "Use ' or curly quotes inside it."
        raise error("syntax", span, "Text cannot hold a straight double quote.", hint)
    quote = Traced.at('"', written.span.start)
    return join([quote, words, '"'])


def column(key: Scalar) -> Traced:
    name = tidy(key.text).strip()
    if not re.fullmatch(NAME, masked(name.text)):
        hint = "A name is one word of letters, digits and _. Put a value that holds a comma in quotes."
        raise error("syntax", key.span, f"'{name.text}' is not a name.", hint)
    return name


def block_lines(value: Value, key: str) -> list[Traced]:
    written = scalar(value, key)
    if written.style == ">" or (not written.style and "\n" in written.span.text):
        hint = f"Write '{key}: |', which keeps the lines apart."
        raise error("syntax", written.span, "YAML would join these lines into one.", hint)
    if not written.text.text.strip():
        raise error("schema", written.span, f"'{key}' is empty.", "Indent its lines under it.")
    return written.text[: len(written.text.text.rstrip())].lines()


class Code:
    """Reads expressions. It sets aside the comments in them, which would hide the rest of a line."""

    def __init__(self) -> None:
        self.remarks: list[Comment] = []

    def expression(self, value: Value, key: str) -> Traced:
        """Its later lines are indented from 0, and break only where the language allows."""
        if isinstance(value, Items):
            return join([Traced.at("[", value.span.start), self.listed(value, key), "]"])
        written = scalar(value, key)
        if not written.style and written.text.text.lower() in _TRUTHS:
            return Traced.at(_TRUTHS[written.text.text.lower()], written.span.start)
        if re.fullmatch(r"\d{4}-\d\d-\d\d", written.text.text):
            hint = "There are no dates. For a subtraction, put spaces round each minus."
            raise error("syntax", written.span, "This looks like a date.", hint)
        lines = [line for line in self._without_comments(tidy(written.text)) if line.text.strip()]
        if not lines:
            raise error("schema", written.span, f"'{key}' is empty.", "For empty text, write '\"\"'.")
        margin = min((len(line) - len(line.text.lstrip()) for line in lines[1:]), default=0)
        pieces: list[Traced | str] = [lines[0].strip()]
        depth = 0
        for above, line in pairwise(lines):
            depth += open_brackets(above.text)
            may_break = depth > 0 or goes_on(above.text[-1:], line.text)
            pieces += ["\n", line[margin:]] if may_break else [" ", line.strip()]
        made = join(pieces)
        _require_closed(made, written)
        return made

    def name(self, value: Value, key: str) -> Traced:
        return column(scalar(value, key))

    def listed(self, value: Value, key: str) -> Traced:
        return join(
            [
                self.pairs(one, key) if isinstance(one, Mapping) else self.expression(one, key)
                for one in items(value, key)
            ],
            ", ",
        )

    def pairs(self, value: Value, key: str) -> Traced:
        return join([self.pair(*pair) for pair in mapping(value, key).pairs.values()], ", ")

    def pair(self, key: Scalar, value: Value) -> Traced:
        return join([column(key), ": ", self.expression(value, key.text.text)])

    def cell(self, value: Value, key: str, may_be_text: bool = True) -> Traced:
        if isinstance(value, Items):
            return cell_text.one_line(self.expression(value, key))
        written = scalar(value, key)
        if key == "name":
            is_code = re.fullmatch(r'"[^"]*"|[0-9]+', written.text.text)
            return cell_text.cell(
                written.text, is_text=cell_text.is_wordy_name(written.text.text) and not is_code
            )
        return cell_text.cell(
            written.text, is_text=may_be_text and written.style == '"' and '"' not in written.text.text
        )

    def _without_comments(self, code: Traced) -> list[Traced]:
        pieces, done = [], 0
        for comment in comments(SourceFile("", code.text)) if "#" in code.text else ():
            self.remarks.append(comment._replace(start=code.origins[comment.start]))
            pieces.append(code[done : comment.start])
            done = comment.start + len(comment.text)
        code = join([*pieces, code[done:]])
        return [line[: len(line.text.rstrip())] for line in code.lines()]


def _require_closed(code: Traced, written: Scalar) -> None:
    """An open bracket or quote would run on into the next key's value."""
    flat = re.sub(r'"[^"\n]*"', lambda found: "x" * len(found[0]), code.text)
    opened: list[int] = []
    for found in re.finditer(r'[][()"]', flat):
        if found[0] in ")]" and opened:
            opened.pop()
        else:
            opened.append(found.start())
            if found[0] in ')]"':
                break
    if opened:
        at, sign = code.origins[opened[-1]], flat[opened[-1]]
        hint = "Add the missing half. In a list in [ ], put a value that holds a comma in single quotes."
        span = written.span._replace(start=at, end=at + 1)
        raise error("syntax", span, f"This {'quote' if sign == chr(34) else 'bracket'} has no partner.", hint)
