"""Runs cross-compiled firmware, and says how long a chip would take.

From the bottom: `memory` holds the image; a `processor` runs one task's machine code until it
needs something; `clock` turns that work into time on cores that slow each other; and `freertos` or
`pico` serves the calls. `xtensa`, with its C interpreter, is one processor; `emulated` is the
other, which runs `rv32` and `armv6m` on Unicorn.
"""
