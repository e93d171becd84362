"""A game that people play: sessions, saves, answers to `why`, scenes and sheets."""
