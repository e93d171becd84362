"""Text in, the typed tree out."""
