"""Identify specimens from DNA barcodes."""
