"""Says in the author's words how a declaration breaks its JSON Schema.

A schema's `title` names the thing in a message, and its `description` is the hint.
"""

from functools import cache
from typing import Any

from jsonschema import Draft202012Validator, ValidationError
from referencing import Registry, Resource

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.bounds import Bound
from scenarist.front.syntax.nodes import Syntax
from scenarist.support.conformance import schema_file
from scenarist.support.diagnostics import Diagnostic, Span, listing, suggest

_FILES = ("document", "rule", "forces", "victory", "spell")
_CLAUSES = ("before", "after", "instead of", "modify", "forbid", "allow", "whenever", "decide")


@cache
def registry() -> Registry[Any]:
    return Registry().with_resources(
        (name, Resource.from_contents(schema_file(name)))
        for name in (f"{stem}.schema.json" for stem in _FILES)
    )


@cache
def _validator(kind: str) -> Draft202012Validator:
    # Going straight to the kind's schema is several times faster than the document's own dispatch.
    return Draft202012Validator({"$ref": f"document.schema.json#/$defs/{kind}"}, registry=registry())


def explained(declaration: s.Declaration, data: Any) -> list[Diagnostic]:
    """`data` is the declaration as JSON."""
    problems = _validator(declaration.kind).iter_errors(data)
    return [said for problem in problems for said in _explain(problem, declaration)]


def _explain(problem: ValidationError, declaration: s.Declaration) -> list[Diagnostic]:
    value: Any = declaration.entries()
    span = declaration.span
    for step in problem.absolute_path:
        value = value[step]
        span = getattr(value, "span", span)
        value = value.entries() if isinstance(value, Syntax) else value
    schema: Any = problem.schema
    instance: Any = problem.instance
    limit: Any = problem.validator_value
    title, hint = schema.get("title", "entry"), schema.get("description", "See the language reference.")
    known = schema.get("properties", {})

    def said(where: Span, message: str, advice: str) -> Diagnostic:
        return Diagnostic("schema", message, where.place(), advice)

    match problem.validator:
        case "additionalProperties" if "keys" in instance and "keys" not in known:
            return [
                said(
                    key.span,
                    f"No line of a {title} starts with '{key}'.",
                    suggest(key.split()[0], _CLAUSES, hint),
                )
                for key in value["keys"]
            ]
        case "additionalProperties":
            return [
                said(getattr(key, "span", span), f"A {title} has no '{key}'.", suggest(key, known, hint))
                for key in value
                if key not in known
            ]
        case "required":
            # A misspelt key gets a message of its own, but only where unknown keys are refused.
            is_closed = schema.get("additionalProperties") is False
            unknown = [key for key in instance if is_closed and key not in known]
            return [
                said(span, f"This {title} needs its '{key}'.", known.get(key, {}).get("description", hint))
                for key in limit
                if key not in instance and not suggest(key, unknown, "") and "keys" not in unknown
            ]
        case "enum":
            choices = f"It can be {listing([str(choice) for choice in limit], 'or')}."
            return [
                said(span, f"'{instance}' is not a {title}.", suggest(instance, map(str, limit), choices))
            ]
        case "minimum" | "maximum" if broken := Bound.of(schema).broken_by(instance, instance, span):
            return list(broken.diagnostics)
        case "minLength" | "minItems":
            return [said(span, f"The {title} is empty.", hint)]
        case "anyOf":
            return [said(span, f"This {title} is incomplete.", hint)]
        case _:
            return [said(span, f"This is not a valid {title}.", hint)]
