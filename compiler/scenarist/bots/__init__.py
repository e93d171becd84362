"""The host's side of the bots: who sits where, guesses and the search."""
