"""Saber, a candidate of NIST's third round."""

NAMES = dict.fromkeys(("lightsaber", "saber", "firesaber"), "graph")
