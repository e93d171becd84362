"""What newcomers write out of habit, from English or another language, and how it is said here."""

import re
from typing import NamedTuple


class Slip(NamedTuple):
    # Matched from the start of the faulty line, with `@` where the parser stopped.
    pattern: str
    hint: str
    # Where the parser's own complaint would blame the wrong word.
    message: str | None = None


# The patterns backtrack, and a slip is rarely in a longer line.
_LONGEST_LINE = 300
# A statement starts a line, or follows the colon of one.
_STEP = r"(?:.*: *)?"
_TYPE = "'{0}' must say what it can hold."
_OUT_OF_PLACE = "'{0}' does not belong here."
_NO_LINE = "No line starts with '{0}'."
_WINNERS = "The winners need brackets round them."

_SLIPS = (
    Slip(
        _STEP + r"([\w.]+(?:\[.*\])?) *(?:@==|=@=)",
        "Write '{0} = ...' to change it. '==' compares.",
        "This compares, and does nothing.",
    ),
    # Declarations.
    Slip(r"var (\w+) *@(?:=|$)", "Write, for example: var {0}: 0..20, or var {0}: yes/no = yes", _TYPE),
    Slip(r"field \w+\.(\w+) *@(?:=|$)", "Put a colon and a type after it, as in: {0}: 0..20", _TYPE),
    Slip(r'option (\w+) *(?:"" *)?@=', "Write, for example: option {0}: 1..5 = 3", _TYPE),
    Slip(
        r"(?:procedure|value|script|table) \w+\((?:.*, *)?(\w+) *@[,)]",
        "Write, for example: {0}: Side",
        _TYPE,
    ),
    Slip(
        r"field (\w+) *@:",
        "Write 'field Side.{0}' for one to each side, or 'var {0}' for one in all.",
        "A field belongs to a table.",
    ),
    Slip(r"const (\w+) *: *(-?\d+) *@$", "Write: const {0} = {1}", "A constant takes '=', not ':'."),
    Slip(
        r"(?:var|field|option) [^=]*: *(\d+) *(?:- *(\d+) *@|@to (\d+))",
        "Write {0}..{1}{2}",
        "A range takes two dots.",
    ),
    Slip(
        r"piece (\w+) *@", "Write, for example: piece {0} up to 20", "A piece must say how many there can be."
    ),
    Slip(
        r"action (?!.*during).*@(?::|saying\b)",
        "Add 'during turn' before this, and declare: window turn",
        "An action must say in which window it is offered.",
    ),
    Slip(r"(use|include) +@([\w/-]+) *$", 'Write: {0} "{1}"'),
    Slip(r"@players\b", "Name the players, as in: sides red, blue"),
    Slip(r"@(?:def|function)\b", "Write 'procedure' for steps, or 'value' for something that is worked out."),
    Slip(r"test +@\w", 'Say in quotes what it shows, as in: test "a tie rolls again":'),
    Slip(r'(rule|spell) +@""', 'Give it a one-word name first, as in: {0} high_walls "...":'),
    Slip(r"action .*@(?:when|if)\b", "Put the condition on the action's first line inside: require ..."),
    Slip(r"(?:const|set|var) .*= *(\w+) *@, *(\w+)", "Put a list in square brackets: [{0}, {1}]"),
    Slip(r"table (\w+) *@=", "Write a colon: table {0}: ..."),
    Slip(r"(sides|window) *@[:=]", "Leave it out: the names follow '{0}' directly."),
    Slip(r"choose .*@prefer\b", "Put a colon before 'prefer'."),
    Slip(
        r".*\bprefer(?:ring)? +(most|least|fewest|max|min|best) +@",
        "Write 'highest' or 'lowest'.",
        _OUT_OF_PLACE,
    ),
    # Statements.
    Slip(_STEP + r"(assert) +@", "Write 'expect' in a test, or declare an 'invariant'.", _NO_LINE),
    Slip(
        _STEP + r"(end|stop) +@(?:the +)?game\b",
        'Say how it ends: red wins "label", or draw "label".',
        _NO_LINE,
    ),
    Slip(
        _STEP + r"([\w.]+) +@draws\b",
        'Write take(deck) for the top card; or with use "decks", draw_card({0}, deck).',
    ),
    Slip(r"(elif|elsif|elseif) +@", "Write 'else if'.", _NO_LINE),
    Slip(r"@otherwise\b", "After an 'if', write 'else'. 'otherwise' follows a choice or an offer."),
    Slip(r"for +(each|every|all) +@(\w+)", "Leave out '{0}': for {1} in ...", _OUT_OF_PLACE),
    Slip(r"for (\w+) +@(?:from|of)\b", "Write 'in', as in: for {0} in 1..3"),
    Slip(r"repeat .*@times\b", "Leave it out, as in: repeat 3:"),
    Slip(
        r"(?:repeat +)?until +@",
        "Write 'while not ...:', or 'repeat:' with a 'break' inside.",
        "A loop takes no 'until'.",
    ),
    Slip(r"(?:else +)?(?:if|while|for) .*@(?:then|do)\b", "Write ':' in its place."),
    Slip(
        r"(var|const) +@(\w+)",
        "Write 'let {1} = ...' here, or move the line to the margin.",
        "A '{0}' cannot be declared among steps.",
    ),
    Slip(_STEP + r"set +@([\w.]+)", "Leave out 'set': {0} = ...", "'set' cannot stand among steps."),
    Slip(_STEP + r"([\w.]+) *@([-+])\2 *$", "Write: {0} {1}= 1"),
    Slip(_STEP + r"([\w.]+) *@([*/])=", "Write: {0} = {0} {1} ..."),
    Slip(_STEP + r"([\w.]+)\.(?:add|append|push)@\((\w*)", "Write: {0} += {1}"),
    Slip(_STEP + r"([\w.]+)\.remove@\((\w*)", "Write: {0} -= {1}"),
    Slip(
        r".*chooses? +(?:(?:\d+|any|some|several) +@of|at +@most|\w+ +in +(?:exactly|up|at|any) +@)",
        "For several, write 'exactly 2', 'up to 2', 'at least 2' or 'any number', then: of hand as discards",
    ),
    Slip(
        r".*chooses? .* of .* as \w+ +@(?:where|when|if)\b",
        "A condition on the whole starts with 'such that'.",
    ),
    Slip(
        r".*chooses? +(?:exactly|up to|at least|any number)\b(?!.* as ).* of .*@(?:$|:|saying|such|unless)",
        "Give those chosen a name after the things, as in: exactly 2 of hand as discards",
    ),
    Slip(r".*chooses? +one +@of\b", "Name what is chosen, as in: chooses card in hand"),
    Slip(
        r".*ordered by +highest +@", "It puts the lowest first. For the highest, write: ordered by -side.gold"
    ),
    Slip(r".*ordered by +lowest +@", "Leave out 'lowest': it puts the lowest first."),
    Slip(
        r".*ordered by .*@, *then\b",
        "It takes one figure, and equals keep their order. So order by the tie-break first, as in: "
        "side in (other in Side ordered by other.gold) ordered by side.points",
    ),
    Slip(r".*chooses? +(\w+) +@(?:from|of|among)\b", "Write 'in': chooses {0} in ..."),
    Slip(
        r".*chooses? +(an?|one|the) +@(\w+)",
        "Leave out '{0}': chooses {1} in ...",
        _OUT_OF_PLACE,
    ),
    Slip(
        r"choose +(highest|lowest) +@",
        "Name the action or choice first, as in: choose buy(ware): prefer {0} ...",
    ),
    # Endings.
    Slip(
        r".*?([\w.]+) +@loses?\b",
        'Write (everyone - {0}) win "label", or nobody wins "label".',
        "An ending names the winners, not the losers.",
    ),
    Slip(r'.*\b(?:wins?|draw)\b[\w ]*"" *@if\b', "An ending's condition starts with 'when'."),
    Slip(_STEP + r'(\w+) +@(in\b.*?) +(wins?)\b[\w ]*""', "Write: ({0} {1}) {2} ...", _WINNERS),
    Slip(_STEP + r'(\w+) +@([-+].*?) +(wins?)\b[\w ]*""', "Write: ({0} {1}) {2} ...", _WINNERS),
    Slip(
        r'(?:@\w+ +|@|each +\w+ +@in +\w+ +|.*"" *@)scor(?:es?|ing) +[-\w(]',
        "Scores have a line of their own under 'victory:', as in: each side scores side.gold",
    ),
    # Expressions.
    Slip(r".*(?:@=>|=@>)", "Write '>=', with the '=' last."),
    Slip(r".*(?:@=<|=@<)", "Write '<=', with the '=' last."),
    Slip(r".*<@>", "Write '!=' to say that two things differ."),
    Slip(r".*= *(if) +@", "The figure comes first: 2 if CONDITION else 3", _OUT_OF_PLACE),
    Slip(r".*[\w)] +@[x\u00d7] +[\w(]", "Write * to multiply."),
    Slip(
        r".*[=(] *(highest|lowest) +@",
        "Write max(...) or min(...) for the figure, or 'side in Side preferring {0} ...' for who has it.",
        _OUT_OF_PLACE,
    ),
    Slip(r".*\broll +@(\d*d\d+)", "Write roll({0}), with its brackets."),
    Slip(r".*?([\w.]+) +@is +empty\b", "Write: not any({0})"),
    Slip(r".*?([\w.]+) +@is +not +empty\b", "Write: any({0})"),
    Slip(r".*@is +not\b", "Write '!=' to say that two things differ."),
    Slip(r".*@(?:is|equals)\b", "Write '==' to compare two things. A yes/no field is a condition by itself."),
    Slip(r".*[<>]=? *([\w.]+) *@([<>]=?)", "Compare two things at a time: ... {0} and {0} {1} ..."),
    Slip(r".*@%", "Write 'mod' for a remainder. For a percentage, multiply and then divide by 100."),
    Slip(r".*@&", "Write 'and'."),
    Slip(r".*\S *@\|\|", "Write 'or'."),
    Slip(r".*@!(?!=)", "Write 'not'."),
    Slip(r".*?(\w+)@['\u2019]s +(\w+)", "Write {0}.{1}", "A field follows a dot."),
)

# These are told by the declaration that the line stands in.
_INSIDE = {
    "victory": [
        Slip(
            r'@(?!after|whenever|ruling).*\b(?:wins?|draw)\b[\w ]*""',
            "Put it under 'after NAME:', which names a procedure or action, or under 'whenever:'.",
            "This ending does not say when it is tested.",
        )
    ],
    "rule": [
        Slip(
            r"(when|if) .*@", "Write 'whenever CONDITION:', or 'after NAME when CONDITION:'.", _OUT_OF_PLACE
        ),
        Slip(
            r"(?!before|after|instead|modify|forbid|allow|whenever|decide|ruling)"
            r'(?:let +)?\w+ *@(?:\.\w|[-+]?=|\(|"")',
            "Put it under 'before NAME:' or 'after NAME:', or use 'modify' or 'forbid'.",
            "This step does not say when it happens.",
        ),
    ],
    "strategy": [
        Slip(r"@prefer\b", "Say first what is chosen, as in: choose buy(ware): prefer ..."),
        Slip(r"@(\w+)\(", "Write: choose {0}(...)"),
    ],
}


def slip_at(text: str, position: int) -> tuple[str | None, str] | None:
    """A message, if the usual one would mislead, and a hint. `text` is one whole declaration."""
    start = text.rfind("\n", 0, position) + 1
    before, after = text[start:position], text[position:].partition("\n")[0]
    if len(before) + len(after) > _LONGEST_LINE:
        return None
    line = "@".join(re.sub(r'"[^"]*"', '""', part).replace("@", "") for part in (before, after)).strip()
    slips = list(_SLIPS)
    inside = _INSIDE.get(re.split(r"\W", text.lstrip().removeprefix("replace "), maxsplit=1)[0])
    if inside and start and _margin(before) == _margin(text.partition("\n")[2].lstrip("\n")):
        slips = inside + slips
    for slip in slips:
        if found := re.match(slip.pattern, line):
            words = found.groups("")
            return slip.message and slip.message.format(*words), slip.hint.format(*words)
    return None


def _margin(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
