"""Verdicts, comparisons and statistics of a library."""
