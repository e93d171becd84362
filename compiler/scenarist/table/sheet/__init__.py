"""A game as a page to print for the real table."""
