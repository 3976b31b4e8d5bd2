"""The plans that `kemgen tune` stored: their files, and planning with them."""
