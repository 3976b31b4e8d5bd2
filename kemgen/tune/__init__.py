"""Tuning: run what was planned, correct the costs from it, and keep what is faster."""
