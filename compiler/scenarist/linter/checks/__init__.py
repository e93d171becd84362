"""One module for each code, or close pair of codes. None needs to be registered.

A module holds its `Code`s, and a function `check(context)` that yields their diagnostics.
"""
