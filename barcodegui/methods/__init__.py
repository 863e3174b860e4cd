"""The assignment methods, and the engine that runs them over loci."""
