"""Modules import each other only where they descend through a tree, whose parts hold each other."""

import grimp

# Each descent's package, and one of its modules.
DESCENTS = {"scenarist.front.typecheck": "expressions", "scenarist.codegen": "statements"}
CHECKING = {"calls", "choices", "declared_checks", "expectations", "expressions", "functions", "names"}
CHECKING |= {"queries", "statements", "strategies", "type_syntax", "histories", "suppositions"}


def test_the_only_circles_of_imports_are_recursive_descents():
    graph = grimp.build_graph("scenarist", cache_dir=None)
    circles = {
        frozenset({module, *others})
        for module in graph.modules
        if (others := graph.find_upstream_modules(module) & graph.find_downstream_modules(module))
    }
    checking, emitting = (
        next(circle for circle in circles if f"{package}.{module}" in circle)
        for package, module in DESCENTS.items()
    )
    assert circles == {checking, emitting}
    assert checking == {f"scenarist.front.typecheck.{module}" for module in CHECKING}
    assert [module for module in emitting if not module.startswith("scenarist.codegen.")] == []
