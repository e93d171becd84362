"""Lowers what each seat knows: it knows what it has seen, for as long as it could follow it.

Each hidden cell, and each local name that may hold a secret, has a *note* with a *label* for each seat. A
label holds the value, or else what the seat can tell of it, such as the *bag* that it was drawn from. It
changes only by what that seat can observe, so whatever is made from a seat's labels cannot tell a secret.
"""
