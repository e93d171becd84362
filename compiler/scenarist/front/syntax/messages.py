"""Turns the parser's complaints into the author's words."""

import re

from lark import Lark, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from scenarist.front.syntax.slips import slip_at
from scenarist.support.diagnostics import ScenarioError, SourceFile, Span, closest, error, listing

_IN_WORDS = {
    "NAME": "a name",
    "STRING": "text in quotes",
    "_NL": "the end of the line",
    "ROW": "a row that starts with |",
    "_THEN": "', then'",
    "MODIFIER": "one of = + - * / 'at least' 'at most'",
}
# What may follow nearly any expression says nothing about this one.
_OPERATORS = {"SIGN", "FACTOR", "COMPARISON", "AGREES", "AND", "OR", "IN", "SEES", "KNOWS", "DOT", "LSQB"}
_STATEMENTS = (
    *("let", "for", "while", "repeat", "return", "offer", "require", "remove", "shuffle", "reveal"),
    *("conceal", "log", "else", "otherwise", "expect", "given", "dice", "draws", "simultaneously"),
    *("before", "after", "instead", "modify", "forbid", "allow", "whenever", "decide", "ruling", "show"),
)
_GOES_ON = re.compile(
    r"[-+*/.](?![-*/.])|[<>]=?|[=!]=|(?:mod|in|and|or)\b|else +(?!.*:)(?=\S)|if(?= .*\belse\b)(?!.*:)"
)
_LEFT_OPEN = re.compile(r"(?<=\S) *([-+*/\\]|[<>]=?|[=!]=|\b(?:mod|in|and|or|if|else))$")
_IN_BRACKETS = "To spread an expression over several lines, put round brackets round all of it."
_NEAR = 1000


def _broken_expression(file: SourceFile, stop: int, is_at_end: bool) -> ScenarioError | None:
    """An expression that was meant to go on from one line to the next, where the parser stopped."""
    base = max(0, stop - _NEAR)
    near, stop = file.text[base : stop + _NEAR], stop - base
    code = re.sub(r'"[^"\n]*"|#.*', lambda found: " x"[found[0][0] == '"'] * len(found[0]), near)
    stop += code.startswith("\\", stop)
    above, start = code[:stop].rstrip(), len(code) - len(code[stop:].lstrip())
    if not above or start == len(code) or "\n" not in code[len(above) : start]:
        return None
    last = _LEFT_OPEN.search(above.rpartition("\n")[2].rjust(len(above)))
    if last and (is_at_end or last[1] == "\\") and not re.search(r"(?:\+\+|--)$", above):
        sign, at = last[1], last.start(1)
        message, hint = f"This line ends too soon, with '{sign}'.", "Start the next line with it, indented."
    elif (first := _GOES_ON.match(code, start)) and not above.endswith((":", "|")):
        sign, at = first[0].strip(), start
        message, hint = f"A line cannot start with '{sign}' here.", "Indent it further than the line above."
    else:
        return None
    span = Span(file, base + at, base + at + len(sign))
    return error("syntax", span, message, hint if sign in ("and", "or") else _IN_BRACKETS)


def explain(
    problem: UnexpectedInput, parser: Lark, file: SourceFile, offset: int, text: str
) -> ScenarioError:
    def at(start: int, width: int, message: str, hint: str) -> ScenarioError:
        return error("syntax", Span(file, offset + start, offset + start + width), message, hint)

    def slipped(start: int, width: int, better: str | None, hint: str, usual: str) -> ScenarioError:
        # The parser may have stopped a word or two after the one that the message blames.
        blamed = re.search(r"'(\w+)'", better or "")
        earlier = re.compile(rf"\b{blamed[1]}\b") if blamed else None
        if earlier and (found := list(earlier.finditer(text, text.rfind("\n", 0, start) + 1, start + width))):
            start, width = found[-1].start(), len(found[-1][0])
        return at(start, width, better or usual, hint)

    position = problem.pos_in_stream or 0
    if isinstance(problem, UnexpectedCharacters):
        if broken := _broken_expression(file, offset + position, is_at_end=False):
            return broken
        message, hint = _stray(text[position:])
        better, hint = slip_at(text, position) or (None, hint)
        return at(position, 1, better or message, hint)
    assert isinstance(problem, UnexpectedToken)
    token, accepted = problem.token, set(problem.accepts or problem.expected)
    stop = len(text) if token.type == "$END" else position
    if broken := _broken_expression(file, offset + stop, is_at_end=token.type in ("_NL", "_INDENT", "$END")):
        return broken
    if token.type == "_INDENT" or (token.type == "_DEDENT" and "_INDENT" not in accepted):
        message = "This line is indented, but the line above opens no block."
        return at(token.end_pos or 0, 1, message, "End the line above with ':', or line this one up with it.")
    if accepted == {"_INDENT"}:
        colon = len(text[: len(text) if token.type == "$END" else position].rstrip()) - 1
        return at(colon, 1, "Nothing is indented under this line.", "Indent the lines that belong to it.")

    expected = _expected(accepted, parser)
    hint = f"Expected {listing(expected, 'or')}."
    line_start = text.rfind("\n", 0, position) + 1
    opening = re.compile(r"\s*(\w+)").match(text, line_start)
    if opening and not text[opening.end() : position].strip() and opening.end() <= position:
        meant = opening[1] not in _STATEMENTS and closest(opening[1], _STATEMENTS)
        if meant and not slip_at(text, position):
            message = f"No line starts with '{opening[1]}'."
            return at(opening.start(1), len(opening[1]), message, f"Did you mean '{meant}'?")
    if token.type in ("_NL", "$END"):
        end = len(text[: position if token.type == "_NL" else None].rstrip())
        if habit := slip_at(text, end):
            return slipped(end - 1, 1, *habit, "This line ends too soon.")
        if "COLON" in accepted:
            return at(end - 1, 1, "This line needs a ':' at its end.", "A colon opens the block below it.")
        return at(max(end - 1, 0), 1, "This line ends too soon.", hint)

    found = re.compile(r'\w+|"[^"\n]*"|\S').match(text, position)
    written = found[0] if found else str(token)
    if habit := slip_at(text, position):
        return slipped(position, len(written), *habit, f"'{written}' does not belong here.")
    if file.text[:offset].rstrip(" ").endswith("|") and re.fullmatch(r"\w+( +\w+)+", text):
        hint = f'Write a name as {"_".join(text.split())}, or words to show as "{text}".'
        return at(0, len(text), "This cell holds several words.", hint)
    meant = closest(written, [word.strip("'") for word in _keywords(accepted, parser)])
    if meant and written.isalpha() and not _common_slip(text, position):
        hint = f"Did you mean '{meant}'?"
    elif written == "=" and "COMPARISON" in accepted:
        hint = "Write '==' to compare two things."
    elif slip := _common_slip(text, position):
        hint = slip
    elif position == 0 and "TABLE" in accepted:
        hint = "A declaration starts with a word such as rule, forces, victory, spell or value."
    elif re.search(r"\.\w+\s*$", text[:position]) and written == "(":
        hint = "Write name(thing) to call a value or a procedure; a dot is for fields."
    return at(position, len(written), f"'{written}' does not belong here.", hint)


def _common_slip(text: str, position: int) -> str | None:
    before, after = text[:position], text[position:]
    if position == 0 and (assignment := re.match(r"(\w+) *=", text)):
        return (
            f"Write 'set {assignment[1]} = ...' to change it, or 'const {assignment[1]} = ...' to declare it."
        )
    if after.startswith("//") or (before.endswith("/") and after.startswith("/")):
        return "A comment starts with #."
    if re.search(r"\d\.$", before) and after[0].isdigit():
        return "Numbers are whole. For a fraction, multiply and then divide."
    if re.search(r"\d *\+$", before) and after.startswith(":"):
        return "Write a range with both its ends, such as 6..20."
    if re.search(r"modify .*[-+*/]$", before) and after.startswith("="):
        return "Leave out the '=': modify figure + 1"
    return None


def _stray(rest: str) -> tuple[str, str]:
    if rest[0] in "\u2026\u2013\u2014":
        return f"{rest[0]} is a word processor's sign.", "Write a range as 3..5, and a minus as -."
    if rest[0] == '"':
        return "This text has no closing quote.", 'End it with " on the same line.'
    if rest[0] in "'\u2018\u2019\u201c\u201d":
        return (
            f"{rest[0]} is not the quote that text takes.",
            'Put text between straight double quotes: "so".',
        )
    if rest[0].isdigit():
        return "A name cannot start with a digit.", "Start it with a letter, or put a space after the number."
    return f"The character {rest[0]!r} means nothing here.", "Remove it, or put it inside quotes."


def _keywords(accepted: set[str], parser: Lark) -> list[str]:
    words: list[str] = []
    for terminal in parser.terminals:
        if terminal.name in accepted and terminal.name not in _IN_WORDS:
            pattern = terminal.pattern.value.split(r"\b")[0].split("(?")[0].replace(" +", " ")
            if terminal.pattern.type == "str":
                words.append(f"'{pattern}'")
            elif found := re.fullmatch(r"([a-z ]*)\(?([a-z |/]+)\)?([a-z ]*)\??", pattern):
                words += [f"'{found[1]}{middle}{found[3]}'" for middle in found[2].split("|")]
    return sorted(words)


def _expected(accepted: set[str], parser: Lark) -> list[str]:
    if "TABLE" in accepted:
        return ["a declaration"]
    if "LET" in accepted:
        return ["a statement"]
    if "NUMBER" in accepted:
        starts_type = "'set of'" in _keywords(accepted, parser)
        return ["a type such as 0..10, yes/no or a table's name" if starts_type else "a name or a number"]
    telling = accepted - _OPERATORS
    words = [text for name, text in _IN_WORDS.items() if name in telling] + _keywords(telling, parser)
    if accepted & {"SIGN", "COMPARISON"}:
        asides = ("'..'", "'('", "'not in'", "'if'", "'for'", "'where'", "'preferring'", "'ordered by'")
        words = [word for word in words if word not in asides] + ["an operator"]
    return words[:8] or ["the end of the declaration"]
