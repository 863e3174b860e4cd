"""The types and kernels that everything else builds on."""
