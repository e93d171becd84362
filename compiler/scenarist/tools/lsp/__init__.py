"""The language server: `editor`'s answers, in the Language Server Protocol. Only this package needs pygls."""
