"""Streamlined NTRU Prime, a candidate of NIST's third round."""

NAMES = {"sntrup761": "graph"}
