"""A kernel's digest changes with all that the kernel can reach, and with little else."""

import shutil

import pytest

from kemgen.graph.catalogue import load_scheme
from kemgen.profile import code
from kemgen.profile.code import KernelCode, code_of
from kemgen.targets.description import load_target

HEADER = "int f(int x);\nint g(int x);\n"
OTHER = "int g(int x)\n{\n    return OTHER;\n}\n"
ESP32 = load_target("esp32")


def digest(source, assembly=None, header=HEADER):
    files = {"k.h": header, "k.c": source}
    return KernelCode(files, {"f.S": assembly} if assembly else {}, ESP32).digest("f", tuple(files))


def calling(expression):
    return f"int f(int x)\n{{\n    return {expression};\n}}\n"


@pytest.mark.parametrize(
    "source",
    [
        calling("EDIT"),
        "static int h(int x) { return EDIT; }\n" + calling("h(x)"),
        "static int h(int x);\n" + calling("h(x)") + "static int h(int x) { return EDIT; }\n",
        "static __attribute__((noinline)) int\nh(int x)\n{ return EDIT; }\n" + calling("h(x)"),
        "#define M(x) \\\n    ((x) + EDIT)\n" + calling("M(x)"),
        "static const int t[2] = {\n1, EDIT};\n" + calling("t[x]"),
        "static int a = 1, b = EDIT;\n" + calling("b"),
        "static int b DRAM_ATTR = EDIT;\n" + calling("b"),
        "enum { A = EDIT };\n" + calling("A"),
        "typedef enum { A = EDIT } e;\n" + calling("A"),
        "struct s { char c[EDIT]; };\n" + calling("sizeof(struct s)"),
        "typedef char t[EDIT];\n" + calling("sizeof(t)"),
        "static int h(int x) { return EDIT; }\nstatic int (*p)(int) = h;\n" + calling("p(x)"),
        "static int h1(int x) { return EDIT; }\n#define H(n) h##n\n" + calling("H(1)(x)"),
        "#define MAKE(n) static int n(int x)\nMAKE(h) { return EDIT; }\n" + calling("h(x)"),
        "#define id(n) n\nstatic int id(h)(int x) { return EDIT; }\n" + calling("h(x)"),
        "#define N EDIT\n#if N > 1\n" + calling(1) + "#else\n" + calling(2) + "#endif\n",
        "#if A\nint f(int x) {\n#else\nint f(long x) {\n#endif\nreturn EDIT; }\n",
        "int f(int x) {\n#if A\nreturn 1; }\n#else\nreturn EDIT; }\n#endif\n",
        '#pragma GCC optimize("OEDIT")\n' + calling(1),
        'static int h(void) { return "}//"[0] + EDIT; }\n' + calling("h()"),
        "#ifdef __AVR__\n" + calling(1) + "#elif A\n" + calling("EDIT") + "#endif\n",
        "#ifndef KEMGEN_ASM_F\n" + calling("EDIT") + "#endif\n",
    ],
)
def test_an_edit_to_what_a_kernel_reaches_changes_its_digest(source):
    assert digest(source.replace("EDIT", "1") + OTHER) != digest(
        source.replace("EDIT", "2") + OTHER
    )


@pytest.mark.parametrize(
    "addition",
    [
        "/* why */ // and why not\n\n",
        OTHER,
        "#define UNUSED 1\nstatic const int table[1] = {1};\n",
        "#ifdef __AVR__\n#pragma GCC unroll 4\n#endif\n",
    ],
)
def test_other_edits_do_not(addition):
    assert digest(addition + calling(1).replace("    ", "\t")) == digest(calling(1))


def test_assembly_counts_in_place_of_its_twin_and_so_do_the_tables_that_it_reads():
    def of(twin=1, table=1, instruction="nop"):
        source = f"const int t[1] = {{{table}}};\n#ifndef KEMGEN_ASM_F\n{calling(twin)}#endif\n"
        return digest(source, f"    .global f\nf:\n    movi a2, t\n    {instruction}\n")

    assert of() == of(twin=2)
    assert len({of(), of(table=2), of(instruction="memw")}) == 3


def test_a_function_of_another_library_counts_too():
    def of(value):
        files = {"k.h": HEADER, "k.c": calling("g(x)"), "far.c": OTHER.replace("OTHER", value)}
        return KernelCode(files, {}, ESP32).digest("f", ("k.c", "k.h"))

    assert of("1") != of("2")


def changed_kernels(monkeypatch, name, change):
    scheme = load_scheme("512")
    before, read = code_of(scheme, ESP32), code.read_source
    monkeypatch.setattr(
        code, "read_source", lambda p: change(read(p)) if p.name == name else read(p)
    )
    after = code_of(scheme, ESP32)
    names = {after.kernels[one] for one in after.kernels.keys() - before.kernels.keys()}
    return names, after.runtime != before.runtime


def test_an_edit_to_the_ntt_leaves_every_other_kernel_and_the_runtime(monkeypatch):
    found = changed_kernels(monkeypatch, "mlkem_ntt.S", lambda text: f"{text}\nnop\n")
    assert found == ({"kemgen_mlkem_ntt"}, False)


@pytest.mark.parametrize("name", ["runtime.c", "port_freertos.c", "scheme.c.j2"])
def test_an_edit_to_the_runtime_leaves_every_kernel(monkeypatch, name):
    assert changed_kernels(monkeypatch, name, lambda text: f"{text}\nint more;\n") == (set(), True)


def test_folders_do_not_count(tmp_path):
    fingerprints = set()
    for folder in ("a", "b"):
        shutil.copytree(code.TEMPLATES.parent / "examples", tmp_path / folder)
        scheme = load_scheme(str(tmp_path / folder / "filter_bank.py"))
        fingerprints.add(code_of(scheme, ESP32).fingerprint)
    assert len(fingerprints) == 1
