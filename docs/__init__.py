"""The manual, which ships with the program."""
