"""JSON Schemas of the document and the compiled game."""
