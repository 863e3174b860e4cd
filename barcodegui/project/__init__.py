"""The saved project."""
