"""Validates a declaration against its JSON Schema, and reports in the author's words.

A schema's `title` names the thing in a message, and its `description` is the hint.
"""

from functools import cache
from typing import Any, cast

from jsonschema import Draft202012Validator, ValidationError
from referencing import Registry, Resource

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.bounds import Bound, schema_file
from scenarist.front.syntax.document import plain
from scenarist.front.syntax.nodes import Syntax
from scenarist.support.diagnostics import Diagnostic, ScenarioError, Span, listing, suggest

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


@cache
def _quick_validator(kind: str) -> Draft202012Validator:
    """Gives the same verdicts in half the time, but not the same titles and hints."""
    return Draft202012Validator(_inlined(_validator(kind).schema, registry().resolver()))


def _inlined(schema: Any, resolver: Any) -> Any:
    """The schema with each reference put in its place."""
    if isinstance(schema, list):
        return [_inlined(item, resolver) for item in schema]
    if not isinstance(schema, dict):
        return schema
    made = {key: _inlined(item, resolver) for key, item in schema.items() if not key.startswith("$")}
    # Nested declarations are validated one by one.
    if "$ref" not in schema or schema["$ref"].endswith("/declaration"):
        return made
    found = resolver.lookup(schema["$ref"])
    target = _inlined(found.contents, found.resolver)
    if made.keys() <= {"title", "description"}:
        return target
    return {**made, "allOf": [target, *made.get("allOf", [])]}


def validate(declaration: s.Declaration) -> None:
    shallow = declaration.but(declarations=None)
    if _quick_validator(declaration.kind).is_valid(data := cast(Any, plain(shallow))):
        return
    problems = list(_validator(declaration.kind).iter_errors(data))
    found = [said for problem in problems for said in _explain(problem, declaration)]
    if found:
        raise ScenarioError(*found)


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
