"""Emits the bots, which are compiled with the game so that a simulation stays inside the engine."""
