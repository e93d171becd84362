"""The grammar, the prelude and the standard library."""
