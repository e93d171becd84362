"""Writes source files: the formatter, and conversion between the two forms."""
