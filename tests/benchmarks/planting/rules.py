"""Faults in conditions, rules, spells, roll tables and names."""

import re
from collections import Counter
from functools import cache
from itertools import pairwise

from planting.game import HERE, Fault, appended, changed, inserted_after, plants, whole_lines
from scenarist.language import ops
from scenarist.language.tree import Builtin, Const, Everything, Read
from scenarist.language.types import TRUTH, Number
from scenarist.support.diagnostics import Span

FIXED = ("never-true", "always-true")
OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def call_of(routine):
    return f"{routine.name}({', '.join(parameter.name for parameter in routine.parameters)})"


def rule(*clauses):
    return "\n".join(['rule planted "A new rule":', *(f"  {HERE}{clause}" for clause in clauses)])


@plants("rules", "a figure outside its range", *FIXED, "out-of-reach")
def beyond_range(game, rng):
    for node in game.written("comparison"):
        left, sign, right = node.left, node.sign, node.right
        meaning = game.meaning.get(left)
        is_bounded = isinstance(meaning, Builtin) and meaning.op is ops.ROLL
        if isinstance(meaning, Read):
            # A range that ends at a constant may be meant to grow, so a figure past it is no fault.
            name = meaning.field.span
            is_bounded = re.match(r"(\[.*?\])?: -?\d+\.\.\d+(?! *[-+*])", name.file.text[name.end :])
        if (
            is_bounded
            and right.kind == "number"
            and isinstance(meaning.type, Number)
            and meaning.type.high < 10**6
        ):
            yield changed(right.span, str(meaning.type.high + rng.randint(1, 3)))
        elif left.kind == "call" and left.name == "count" and sign == ">" and right.span.text == "0":
            yield changed(sign.span, ">=")


@plants("rules", "'and' for 'or', or the reverse", *FIXED)
def wrong_joint(game, rng):
    for node in game.written("both", "either"):
        left, right = node.left, node.right
        sign, joint = ("!=", "or") if node.kind == "both" else ("==", "and")
        if all(part.kind == "comparison" and part.sign == sign for part in (left, right)):
            is_plain = all(isinstance(game.meaning.get(part.right), Const) for part in (left, right))
            if is_plain and left.left.span.text == right.left.span.text:
                yield changed(node.span, f"({left.span.text} {joint} {right.span.text})")
    for node in game.written("membership", "exclusion"):
        item, things = node.left, node.right
        is_listed = things.kind == "list" and len(things.items) > 1 and game.type_of(node) == TRUTH
        if is_listed and all(isinstance(game.meaning.get(part), Const) for part in things.items):
            sign, joint = ("==", " and ") if node.kind == "membership" else ("!=", " or ")
            yield changed(
                node.span, f"({joint.join(f'{item.span.text} {sign} {p.span.text}' for p in things.items)})"
            )


@plants("rules", "a condition that contradicts itself", *FIXED)
def contradiction(game, rng):
    for node in game.written("both"):
        inner = node
        while inner.kind == "both":
            inner = inner.left
        if inner.kind == "comparison" and node in game.meaning and "roll(" not in inner.span.text:
            left, sign, right = inner.left, inner.sign, inner.right
            yield changed(
                node.span, f"{node.span.text} and {left.span.text} {OPPOSITE[sign]} {right.span.text}"
            )


@plants("rules", "a case that an earlier one has taken", *FIXED, "repeated-face")
def repeated_case(game, rng):
    for node in game.written("if"):
        test, other = node.test, node.otherwise
        if other is not None and other.kind == "if" and not re.search(r"roll\(|agrees", test.span.text):
            yield changed(other.test.span, test.span.text)


@plants("rules", "a flag that nothing sets", *FIXED)
def idle_flag(game, rng):
    for declared in game.declared("rule"):
        for clause in declared.clauses:
            if clause.when:
                when, end = clause.when.span, len(declared.span.file.text)
                flag = Span(when.file, end, end), "var alarm: yes/no\n"
                yield Fault([flag, (when, f"{HERE}alarm and ({when.text})")])


@plants("rules", "a rule that another shadows", "shadowed")
def shadow(game, rng):
    for declared in game.declared("rule"):
        for clause in declared.clauses:
            head = f"{clause.on}({', '.join(clause.names)})" if clause.names else clause.on
            when = clause.when
            wider = f" when {' '.join(when.left.span.text.split())}" if when and when.kind == "both" else ""
            if clause.kind == "modify" and clause.operator == "=":
                by = " ".join(clause.by.span.text.split())
                later = rule(f"modify {head} = {by}{wider or ' when yes'}")
                yield inserted_after(declared.span, later, clause.span)
            elif clause.kind == "forbid" and wider:
                yield inserted_after(declared.span, rule(f"forbid {head}{wider}"), clause.span)


@plants("rules", "two that replace the same thing", "replaced-twice", "shadowed", "said-twice")
def replaced_twice(game, rng):
    for declared in game.own:
        if declared.kind == "setting":
            yield inserted_after(declared.span, declared.span.text.strip())
        elif declared.replace and declared.span.column == len("replace ") + 1:
            yield inserted_after(declared.span, f"replace {declared.span.text.strip()}")
        for clause in declared.clauses if declared.kind == "rule" else []:
            if (
                clause.kind == "hook"
                and clause.moment == "instead of"
                and not re.search(r"return .", clause.span.text)
            ):
                yield inserted_after(
                    declared.span, rule(f'instead of {clause.on}: log "Nothing happens."'), clause.span
                )


@plants("rules", "triggers that cycle", "trigger-cycle", "endless-whenever")
def trigger_cycle(game, rng):
    for declared, routine in game.own_routines("procedure"):
        if routine.name != "play":
            moment = rng.choice(["before", "after"])
            yield inserted_after(declared.span, rule(f"{moment} {call_of(routine)}: {call_of(routine)}"))
        for step in declared.body.steps if not routine.parameters and routine.name != "play" else ():
            if step.kind == "perform" and step.subject.kind == "call":
                yield inserted_after(declared.span, rule(f"after {step.subject.name}: {routine.name}()"))
    for declared in game.declared("var"):
        if declared.type.kind == "truth_type" and not declared.keys:
            name = declared.name
            yield inserted_after(declared.span, rule(f'whenever {name}: log "It has happened."'))
            yield inserted_after(
                declared.span, rule(f"whenever {name}: {name} = no", f"whenever not {name}: {name} = yes")
            )


@plants("rules", "a value that depends on itself", "self-dependent", "cycle")
def self_dependence(game, rng):
    values = {routine.name: routine for _, routine in game.own_routines("value")}
    for declared, routine in game.own_routines("value"):
        if isinstance(routine.result, Number):
            call = call_of(routine)
            yield inserted_after(
                declared.span,
                rule(rng.choice([f"modify {call} + 1 when {call} > 2", f"modify {call} + {call} / 2"])),
            )
        elif routine.result == TRUTH:
            yield inserted_after(
                declared.span, rule(f"forbid {call_of(routine)} when not {call_of(routine)}")
            )
        # Through another value that this one reads, for the same arguments.
        names = [parameter.name for parameter in routine.parameters]
        for node in declared.body.walk() if isinstance(routine.result, Number) and names else ():
            other = values.get(node.name) if node.kind == "call" else None
            if (
                other
                and isinstance(other.result, Number)
                and node.span.text == call_of(routine).replace(routine.name, other.name, 1)
            ) and [p.type for p in other.parameters] == [p.type for p in routine.parameters]:
                yield inserted_after(declared.span, rule(f"modify {node.span.text} + {call_of(routine)}"))


@plants(
    "rules", "a spell that nobody can cast or afford", "check-spell-casters", "check-spell-prices", "range"
)
def useless_spell(game, rng):
    for spell in game.declared("spell"):
        if "cost" in spell.keys and "Block" in game.program.tables:
            yield changed(spell.keys["cost"].span, str(rng.choice([5, 6, 8, 10])))
        if "caster" in spell.keys:
            yield changed(spell.keys["caster"].span, "[]")
    # A new spell that costs a caster's last step, or whose caster's army is not in the scenario.
    if "UnitType" in game.program.tables and game.linked.header.form == "scenario":
        text = 'spell omen "An omen":\n  {}\n  {}\n  during: movement\n  effect: log "An omen."'
        if not re.search(r"max_steps|casting_cost|spell_cost", game.text):
            yield appended(game, text.format("caster: wizards", f"{HERE}cost: 4"))
        if all(game.cell("Side", side, "army") for side in game.sides) and "stock" not in game.text:
            armies = {game.cell("Side", side, "army") for side in game.sides}
            types = game.program.tables["UnitType"].rows
            absent = [t for t in types if game.cell("UnitType", t, "army") not in {0, *armies}]
            caster = rng.choice([name for name in absent if name not in game.text])
            yield appended(game, text.format(f"{HERE}caster: {caster}", "cost: 1"))


def roll_table(rng, shift):
    """A chain of results, of which one stops a face short, or reaches a face too far."""
    dice, low, high = rng.choice([("d6", 1, 6), ("d8", 1, 8), ("d10", 1, 10), ("2d6", 2, 12)])
    starts = [low, *sorted(rng.sample(range(low + 1, high + 1), rng.randint(2, 3))), high + 1]
    runs = [[start, end - 1] for start, end in pairwise(starts)]
    wrong = rng.choice([n for n, (a, b) in enumerate(runs) if (b > a if shift < 0 else b < high)])
    runs[wrong][1] += shift
    # A face that is given twice is a clash of two lines.
    blamed = (wrong, wrong + 1) if shift > 0 else (wrong,)
    style = rng.choice(["die in {0}..{1}", "die >= {0} and die <= {1}", "list"])
    chain = rng.choice(["else if", "else if", "if"])
    lines = [f"let die = roll({dice})"]
    for place, (a, b) in enumerate(runs):
        test = (
            f"die == {a}"
            if a == b
            else f"die in {list(range(a, b + 1))}"
            if style == "list"
            else style.format(a, b)
        )
        lines.append(f'{HERE * (place in blamed)}{chain if place else "if"} {test}: log "Omen {place + 1}."')
    return "\n".join(lines)


def roll_faults(game, rng, shift):
    for declared, _ in rng.sample(found := game.own_routines("procedure"), min(len(found), 1)):
        step = declared.body.steps[0]
        if step.span.line > declared.span.line and step.kind in ("assign", "perform", "let", "log", "change"):
            yield inserted_after(step.span, roll_table(rng, shift))
    for node in game.written("index"):
        things = game.meaning.get(node.base)
        if node.keys[0].span.text.startswith("roll("):
            name = things.table.name if isinstance(things, Everything) else node.base.span.text
            for declared in (d for d in game.declared("table", "const") if d.name == name):
                if declared.kind == "const":
                    items = [item.span.text for item in declared.is_.items]
                    yield changed(
                        declared.is_.span, f"[{', '.join(items[:-1] if shift < 0 else items + items[-1:])}]"
                    )
                elif shift < 0:
                    yield Fault(
                        [(whole_lines(declared.rows[-1].span), "")],
                        (declared.span, declared.rows[-2].span),
                    )
                else:
                    row = declared.rows[-1]
                    yield inserted_after(
                        row.span, row.span.text.replace(row.cells["name"].span.text, "one_more")
                    )


@plants("rules", "a roll table that misses a face", "missing-face")
def missing_face(game, rng):
    return roll_faults(game, rng, -1)


@plants("rules", "a roll table that repeats a face", "repeated-face")
def repeated_face(game, rng):
    return roll_faults(game, rng, 1)


@plants("rules", "something new that is unused", "unused")
def unused(game, rng):
    for declared in game.declared("const", "var", "value", "procedure", "field"):
        if declared.span.column == 1 and "implied" not in declared.span.text:
            name, text = declared.name, declared.span.text.strip()
            at = name.span.end - declared.span.start
            yield inserted_after(declared.span, f"{text[:at]}_too{HERE}{text[at:]}")


@cache
def words_in_folder(folder):
    return Counter(word for path in folder.rglob("*.scn") for word in re.findall(r"\w+", path.read_text()))


@plants("rules", "something whose last use is lost", "unused")
def orphan(game, rng):
    counts = words_in_folder(game.folder)
    for declared in game.declared("procedure", "const"):
        name = declared.name
        for node in game.nodes if counts[name] == 2 and not declared.replace else ():
            if node.kind == "perform" and node.subject.kind == "call" and node.subject.name == name:
                yield Fault([(node.span, "nothing")], (name.span,))
            elif node.kind == "name" and node.word == name and declared.kind == "const":
                yield Fault([(node.span, f"({' '.join(declared.is_.span.text.split())})")], (name.span,))


@plants("rules", "something defined twice", "duplicate", "said-twice")
def twice(game, rng):
    for declared in game.declared("const", "var", "value", "procedure", "field", "rule", "action", "spell"):
        if declared.span.column == 1:
            yield inserted_after(declared.span, declared.span.text.strip())
        for clause in declared.clauses:
            if clause.span.line > declared.span.line and "\n" not in clause.span.text.strip():
                yield inserted_after(clause.span, clause.span.text.strip())
    for declared in game.declared("table", "extension"):
        for row in declared.rows[:1]:
            if row.span.text.startswith("|"):
                yield inserted_after(row.span, row.span.text)
