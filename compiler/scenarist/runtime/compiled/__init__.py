"""The compiled game: its integer IR, the fixed part of its memory, its file and its verifier."""
