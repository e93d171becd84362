"""Validates a declaration against its JSON Schema."""

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.document import plain
from scenarist.support.conformance import flaw_in
from scenarist.support.diagnostics import ScenarioError


def validate(declaration: s.Declaration) -> None:
    """Nested declarations are validated one by one."""
    data = plain(declaration.but(declarations=None))
    if flaw_in(data, {"$ref": f"document.schema.json#/$defs/{declaration.kind}"}) is not None:
        # jsonschema is slow to load, and only a message needs it.
        from scenarist.front.syntax.schema_errors import explained

        if found := explained(declaration, data):
            raise ScenarioError(*found)
