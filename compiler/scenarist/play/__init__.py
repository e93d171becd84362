"""The host's side of a compiled game: single matches, simulations, counts of moves and tests."""
