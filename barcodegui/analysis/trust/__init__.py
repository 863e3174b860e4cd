"""How far a name can be trusted: probabilities learnt from the library, and the verdicts they give."""
