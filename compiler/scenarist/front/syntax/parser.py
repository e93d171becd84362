"""A source file in, its valid declarations and all its syntax and schema errors out."""

import re
from dataclasses import dataclass, field, replace

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.layout import Line, blocks, doubtful_tab, joined, logical_lines
from scenarist.front.syntax.tidy import tidied
from scenarist.support.diagnostics import Diagnostic, Report, ScenarioError, SourceFile, Span, error
from scenarist.support.limits import DEEPEST_NESTING, LARGEST_ROUTINE, MOST_DECLARATIONS

LANGUAGE = 1
_MOST_ERRORS_IN_A_DECLARATION = 10
_HAS_STEPS = re.compile(r"(replace +)?(procedure|value|action|rule|spell)\b")


@dataclass
class Parsed:
    file: SourceFile
    declarations: list[s.Declaration] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    # What faulty declarations may have defined. A use of one of these is no further error.
    lost_names: set[str] = field(default_factory=set)
    # Whether its declarations could be told apart at all.
    is_readable: bool = True


def is_yaml(path: str) -> bool:
    return path.lower().endswith((".yaml", ".yml"))


def parse_file(written: SourceFile) -> Parsed:
    """The result's `file` is the plain text that was parsed; lines and columns count in `written`."""
    report = Report()
    parsed = _from_yaml(written, report) if is_yaml(written.path) else _from_text(written, report)
    if newer := _newer(parsed.file):
        return Parsed(parsed.file, diagnostics=list(newer.diagnostics), is_readable=False)
    lines = logical_lines(parsed.file)
    if excess := _excess(lines, parsed.file):
        report.add(excess)
        parsed.is_readable = False
    else:
        parsed.declarations = _declarations(lines, parsed, report)
    parsed.diagnostics = (
        [_in_yaml(d) for d in report.diagnostics] if is_yaml(written.path) else report.diagnostics
    )
    return parsed


def _newer(file: SourceFile) -> ScenarioError | None:
    """Anything else in such a file may mean something new, so this is all that is said of it."""
    line = re.search(r"^language +([0-9]{1,9})\b", file.text, re.MULTILINE)
    if line is None or int(line[1]) <= LANGUAGE:
        return None
    message = f"This file is in language {line[1]}, and this version of scenarist reads up to {LANGUAGE}."
    return error("newer", Span(file, *line.span()), message, "Install a newer scenarist.")


def _excess(lines: list[Line], file: SourceFile) -> ScenarioError | None:
    """Found before anything is parsed, which takes far longer."""

    def refusal(line: Line, message: str, most: int) -> ScenarioError:
        start = line.start + line.margin
        return error("limit", Span(file, start, start + 1), message, f"The most is {most:,}.")

    margins: list[int] = []
    for line in lines:
        while margins and margins[-1] >= line.margin:
            margins.pop()
        margins.append(line.margin)
        if len(margins) > DEEPEST_NESTING:
            return refusal(line, "This is nested too deeply.", DEEPEST_NESTING)
    for block in blocks(lines):
        if len(block) > LARGEST_ROUTINE + 1 and _HAS_STEPS.match(block[0].text):
            return refusal(block[LARGEST_ROUTINE + 1], "This has too many steps.", LARGEST_ROUTINE)
    outermost = [line for line in lines if not line.margin]
    if len(outermost) > MOST_DECLARATIONS:
        return refusal(
            outermost[MOST_DECLARATIONS], "This file has too many declarations.", MOST_DECLARATIONS
        )
    return None


def _from_text(written: SourceFile, report: Report) -> Parsed:
    if tab := doubtful_tab(written):
        message = "What this means depends on how wide a tab is."
        report.add(error("syntax", tab, message, "Use spaces here, as the lines around it do."))
    return Parsed(tidied(written))


def _from_yaml(written: SourceFile, report: Report) -> Parsed:
    from scenarist.front.syntax.yaml_reader import translated

    made = translated(written)
    report.add(ScenarioError(*made.diagnostics))
    return Parsed(made.file, lost_names=made.lost_names or set(), is_readable=made.lost_names is not None)


def _in_yaml(found: Diagnostic) -> Diagnostic:
    """Rewords a complaint about a sign that only the text form has."""
    sign = re.fullmatch(r"'(.+)' does not belong here\.", found.message)
    place = found.place
    if sign and not place.excerpt[place.column - 1 :].startswith(sign[1][0]) and place.excerpt.isascii():
        return replace(found, message="This value ends too soon.")
    if "in quotes" in found.hint and found.code == "schema" and "'description'" in found.message:
        return replace(found, hint="Add 'description:' with a few words on what it does.")
    return found


def _declarations(lines: list[Line], parsed: Parsed, report: Report) -> list[s.Declaration]:
    # Imported here so that a run on a warm cache never loads Lark or jsonschema.
    from scenarist.front.syntax.schema import validate

    found = []
    for block in blocks(lines):
        nested = block[0].opens_declarations
        try:
            made = _declaration(block[:1] if nested else block, parsed.file)
            validate(made)
        except ScenarioError as problem:
            report.add(problem)
            parsed.lost_names.update(_maybe_defined(block))
            if nested:
                _declarations(block[1:], parsed, report)
            continue
        if nested:
            made = made.but(declarations=tuple(_declarations(block[1:], parsed, report)))
        found.append(made)
    return found


def _declaration(block: list[Line], file: SourceFile) -> s.Declaration:
    """Parses a block. After an error, tries again without the faulty line, to find the others."""
    from scenarist.front.syntax.document import declaration
    from scenarist.front.syntax.grammar import parse

    report = Report()
    for attempt in range(_MOST_ERRORS_IN_A_DECLARATION):
        try:
            if unclosed := next((line.unclosed for line in block if line.unclosed), None):
                raise error("syntax", unclosed, "This bracket is never closed.", "Add the closing bracket.")
            made = declaration(parse("declaration", file, *joined(block)))
        except ScenarioError as problem:
            starts = [Span(file, line.start + line.margin, line.start + line.margin).line for line in block]
            at = problem.diagnostics[0].place.line
            faulty = max(index for index, start in enumerate(starts) if index == 0 or start <= at)
            if not attempt or not _follows_from_a_removal(problem.diagnostics[0], block[faulty]):
                report.add(problem)
            if faulty == 0:
                break
            block = block[:faulty] + block[faulty + len(blocks(block[faulty:])[0]) :]
        else:
            report.stop_if_failed()
            return made
    raise ScenarioError(*report.diagnostics)


def _follows_from_a_removal(found: Diagnostic, line: Line) -> bool:
    orphaned = line.text.lstrip().startswith(("else", "otherwise", "|"))
    return orphaned or "indent" in found.message


def _maybe_defined(block: list[Line]) -> set[str]:
    names = set(re.findall(r"\w+", re.sub(r'"[^"]*"', "", block[0].text)))
    for line in block[1:]:
        if names & {"table", "extend", "piece", "variant", "when", "standalone"}:
            names.update(re.findall(r"\w+", line.text)[:2])
    return names
