"""The parts of the mutation benchmark that decide its figures."""

from benchmarks.mutation import edits
from benchmarks.mutation.__main__ import Result, Verdict, labelled, report

FILES = {
    "src/a.c": "/* 1 + 2\n */\nint f(int x)\n{\n    x += 2; /* 3 */\n    return x;\n}\n",
    "src/xtensa/b.S": "f:\n    l32i    a15, a2, 4\n    .balign 4\n",
    "examples/main.c": "int x = 1;\n",
}


def test_only_the_code_of_the_library_is_edited():
    made = {
        line.file: {line.edited(FILES, edit)[line.file] for edit in line.edits}
        for line in edits.sample(FILES, seed=0)
    }
    assert made.keys() == {"src/a.c", "src/xtensa/b.S"}
    assert made["src/a.c"] == {
        FILES["src/a.c"].replace("    x += 2;", new)
        for new in ("    x += 1;", "    x += 3;", "    x -= 2;", "")
    }
    assert FILES["src/xtensa/b.S"].replace("a2, 4", "a2, 8") in made["src/xtensa/b.S"]


def test_the_sample_depends_on_the_seed_and_not_on_other_lines():
    def order(lines, seed):
        text = "".join(f"    x{n} = {n};\n" for n in range(lines))
        return [line.name for line in edits.sample({"src/a.c": text}, seed)]

    assert order(30, 0) != order(30, 1)
    assert [name for name in order(60, 0) if name in order(30, 0)] == order(30, 0)


def test_the_goals_can_be_missed_and_a_label_hides_no_catch():
    def results(**counts):
        return [Result("l", "", "n", Verdict[v]) for v, n in counts.items() for _ in range(n)]

    assert report(results(PLAIN=9, DEEP=1, IDENTICAL=5, EQUIVALENT=5))
    assert not report(results(PLAIN=8, DEEP=1, IDENTICAL=50))
    assert not report(results(PLAIN=99, MISSED=1))
    assert not report(results(PLAIN=99, UNTRIED=1))
    verdicts = [labelled(one, {"l -> n": "why"}).verdict for one in results(DEEP=1, MISSED=1)]
    assert verdicts == [Verdict.DEEP, Verdict.EQUIVALENT]
