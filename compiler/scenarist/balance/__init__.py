"""Balance studies: verdicts, reports and tuning."""
