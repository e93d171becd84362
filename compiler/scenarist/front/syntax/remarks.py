"""Carries comments and blank lines from one form of a file to the other."""

from bisect import bisect_left, bisect_right
from collections import defaultdict

from scenarist.front.syntax.layout import Comment
from scenarist.front.syntax.traced import ADDED, Traced, join
from scenarist.support.diagnostics import SourceFile


def with_remarks(lines: list[Traced], source: SourceFile, remarks: list[Comment]) -> Traced:
    """Puts each remark by the line that was made from its own line of `source`, or from the next."""

    def number(offset: int) -> int:
        return bisect_right(source.line_starts, offset)

    first: dict[int, int] = {}
    last: dict[int, int] = {}
    for index, line in enumerate(lines):
        # A table's heading is made from keys all over its rows.
        origins = {line.start} if line.text.lstrip().startswith("|") else set(line.origins)
        for written in set(map(number, origins - {ADDED})):
            first.setdefault(written, index)
            last[written] = index
    used = sorted(first)
    above: dict[int, list[Traced]] = defaultdict(list)
    beside: dict[int, Traced] = {}
    for remark in sorted(remarks):
        written, text = number(remark.start), Traced.of(remark.text, remark.start)
        if not remark.is_alone and written in last and last[written] not in beside and remark.text[-1] != "|":
            beside[last[written]] = text
        else:
            following = bisect_left(used, written)
            above[first[used[following]] if following < len(used) else len(lines)].append(text)
    out: list[Traced] = []
    for index, line in enumerate([*lines, Traced.at("")]):
        margin = " " * (len(line) - len(line.text.lstrip(" ")))
        out += [join([margin, text]) if text else text for text in above[index]]
        out.append(join([line, "  ", beside[index]]) if index in beside else line)
    return join(out, "\n")
