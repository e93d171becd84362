"""Finds what compiles but is probably not what the author meant. `runner.findings` is the way in."""
