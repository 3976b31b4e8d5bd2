"""`verify --deep`: evidence that a component on disk is safe, beyond giving right answers.

`checks` gathers the jobs. `calls` makes calls that differ only in their secrets, `driver` hosts
them, `assembly` compiles for the chip in every way, and `leaks` compares what the calls show.
`races` and `exhaustive` run the ordinary firmware. Nothing is added to the component's own files.
"""
