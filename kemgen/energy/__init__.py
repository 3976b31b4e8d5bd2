"""Energy from a recording of a board's current: reading it, its runs, and the stored results."""
