"""The woven tree in, the compiled game out."""
