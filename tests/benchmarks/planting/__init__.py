"""Ways to plant faults. Each takes a game and a random generator, and yields the faults it could plant."""
