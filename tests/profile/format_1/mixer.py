"""A user's graph, with a kernel of its own and two of kemgen's."""

from kemgen import Graph, Library, length, reads, writes
from kemgen.graph.library import STATE_WORDS, SUFFIX_SHA3, hash_begin, hash_end

library = Library("mixer.c", "mixer.h")
shape = {"out": writes(), "in": reads(), "length": length("in")}
add, flip = library.kernel("mixer_add", shape), library.kernel("mixer_flip", shape)

graph = Graph("mix")
digest, flipped = graph.output("digest", 32), graph.output("flipped", 2048)
message = graph.input("message", 2048)
sums, state = graph.buffer("sums", 64), graph.buffer("state", STATE_WORDS, "uint32_t")
graph.task("add", add, sums, message[:64])
graph.task("absorb", hash_begin, state, sums)
graph.task("squeeze", hash_end, digest, state, 64, SUFFIX_SHA3)
graph.task("flip", flip, flipped, message)
