"""The Compare methods screen."""
