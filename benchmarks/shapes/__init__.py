"""How the time of `kemgen schedule` grows with the size of a user's graph."""
