"""Follows hidden values through a game. `findings.py` is the way in, and docs/lint.md has the rules.

Each routine is summed up once, in terms of its parameters. A possible leak travels up the calls to
`play`, and on the way any guard, `reveal` or private block may clear it. What cannot be told is let be.
"""
