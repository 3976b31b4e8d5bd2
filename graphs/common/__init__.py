"""The kernels and helpers that belong to no scheme: byte strings, key checks and big numbers."""
