"""The kinds of scheme, such as a KEM or a plain function: one record each, and one table."""
