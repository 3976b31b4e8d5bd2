"""An operation for each kernel of kernels.c. Its second task is the one under test."""

from kemgen import Graph, Library, length, reads, updates, writes

library = Library("kernels.c", "kernels.h")


def kernel(function, out=writes, **options):
    parameters = {"out": out(), "in": reads(), "length": length("out")}
    return library.kernel(function, parameters, **options)


def operation(name, tested, in_place=False):
    graph = Graph(name)
    out, given = graph.output("out", 16, secret=False), graph.input("given", 16, secret=False)
    graph.task("first", kernel("add_one"), out, given)
    graph.task("tested", tested, out[4:12], out[4:12] if in_place else given[4:12])
    return graph


graphs = [
    operation("overruns", kernel("one_too_many")),
    operation("overruns_inline", kernel("inline_overrun")),
    operation("reads_a_neighbour", kernel("smooth")),
    operation("writes_its_input", kernel("clear_input")),
    operation("reads_its_output", kernel("accumulate")),
    operation("keeps_state", kernel("through_static")),
    operation("declares_its_state", kernel("through_static", resource="last")),
    operation("updates_its_output", kernel("accumulate", updates)),
    operation("works_in_place", kernel("add_one", in_place=True), in_place=True),
    operation("has_an_array_inline", kernel("inline_with_array")),
    operation("has_constants", kernel("through_table")),
]
