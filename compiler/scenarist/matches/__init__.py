"""Plays a compiled game: a decision at a time, whole games, or every sequence of moves."""
