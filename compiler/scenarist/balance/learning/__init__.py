"""Learns bots: proposes figures to weigh, screens them in play, and evolves their weights."""
