"""What an author's tools know about source files: `info`, `new` and the language server."""
