"""The typed tree in; the same out, with every rule built into what it attaches to."""
