"""The typed tree in; what a compiled game can say of its own rules out."""
