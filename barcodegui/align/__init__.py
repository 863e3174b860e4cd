"""Orienting and aligning libraries and samples."""
