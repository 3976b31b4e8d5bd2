"""Diffie-Hellman on the curve FourQ, as a KEM."""

NAMES = {"fourq": "graph"}
