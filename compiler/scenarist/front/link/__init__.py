"""Documents in, one ordered list of declarations out."""
