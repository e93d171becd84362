"""What a game is: its types, its typed tree, the built-ins and the evaluator."""
