"""A compiled game, the engines that run it, and what can be read from their memory."""
