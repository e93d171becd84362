"""Linked declarations in, the typed tree out."""
