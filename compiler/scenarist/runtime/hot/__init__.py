"""Rewrites the IR of `playouts` for games that nobody watches, once that is worth its time.

The new code plays the same games, but gives up at a fault or a pause. The usual code then plays that game.
"""
