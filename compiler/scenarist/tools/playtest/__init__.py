"""`lint --play`: finds faults by playing."""
