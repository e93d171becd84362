"""Answers a player's `why` from what that seat knows."""
