"""The built-in schemes, a folder for each family. docs/graphs.md says what a folder holds."""
