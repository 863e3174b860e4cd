"""The two papers' simulated scenarios."""
