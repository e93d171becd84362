"""Runs a game's own tests, and its mutants."""
