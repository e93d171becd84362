"""A typed tree in, a typed tree out."""
