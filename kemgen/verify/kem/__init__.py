"""The suites for a KEM, and the readers of vector files for a KEM."""
