"""Keccak, SHA-2 and AES, which several schemes share."""
