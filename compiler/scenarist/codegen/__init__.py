"""The tree that the passes give in, the compiled game out."""
