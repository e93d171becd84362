"""Finds out whether a game is fair between sides that learn, what its options are worth, and why it's won."""
