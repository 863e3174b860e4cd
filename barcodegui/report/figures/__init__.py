"""Figures, drawn by the same code on screen and in files."""
