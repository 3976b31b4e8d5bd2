"""The machines that kemgen generates code for, and how to build and run programs on them.

The package has five layers, and each imports only those before it:

1. The records say what is known: `description` (chips), `isas`, `sdks` and `rtoses`.
2. `toolchain` compiles and links programs.
3. `simulator` runs a linked image, and counts its cycles.
4. `transports` carries lines to and from firmware, wherever it runs.
5. `harness` and `avr_harness` call single functions, and `installed` reports on the tools.

A record holds only data. Where it needs code from a later layer, it gives the name of a module, and
that layer imports the module when it is first needed. So planning loads no compiler or simulator.
"""
