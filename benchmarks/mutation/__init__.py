"""How many small edits of an emitted component `verify` catches."""
