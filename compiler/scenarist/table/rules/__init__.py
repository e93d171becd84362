"""A game's rules as players read them: on a sheet, in the browser and in the terminal."""
