"""The Identify screen: the review queue and the evidence for each call."""
