"""The functions behind scripts and the command line."""
