"""Ways to plant faults. Each is a function from a game and a random generator to the faults that it could plant."""
