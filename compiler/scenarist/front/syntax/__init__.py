"""Text in, a validated document out."""
