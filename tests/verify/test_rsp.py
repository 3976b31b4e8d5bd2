import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kemgen.errors import InputError
from kemgen.kinds.record import flip_bit
from kemgen.verify.vectors import read_vectors
from tests.verify.fixtures import GOOD, answers, broken, counts, rsp_text, run, save

CLEAN = rsp_text()


@pytest.mark.parametrize(
    "names",
    [
        *("seed pk sk ct ss", "d z m ek dk c K", "z d msg seed pk sk ct ss", "d z ek dk", "sk c k"),
        *("d z c k", "z d msg seed pk sk ct_n ss_n ct ss", "keypair_coins pk sk encap_coins ct ss"),
    ],
)
def test_every_layout_passes(tmp_path, names):
    assert counts(run(save(tmp_path / "a.rsp", rsp_text(names)))) == [(2, 0, 0)]


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.encode("utf-8-sig"),
        str.swapcase,
        lambda text: text.replace(" = ", "="),
        lambda text: text.replace(" = ", "\t: ").replace("\n", " \n  "),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.replace("\n\n", "\n").rstrip(),
        lambda text: "Vectors for the sensor\nDate: 1 May\n[ML-KEM-512]\n" + text,
        lambda text: re.sub("([0-9A-F]{64})", "\\1\n", text),
        lambda text: re.sub("= ([0-9A-F]{64})", "= 0x\\1", text),
        lambda text: re.sub("count.*\n", "", text),
        lambda text: text.replace("count", "# tcId"),
        lambda text: text.replace(" = ", ":\n"),
    ],
)
def test_a_resaved_file_reads_like_the_clean_one(tmp_path, resave):
    paths = [save(tmp_path / "a.rsp", CLEAN), save(tmp_path / "b.txt", resave(CLEAN))]
    clean, resaved = ([case.values for case in file.cases] for file in read_vectors(paths))
    assert resaved == clean


@pytest.mark.parametrize("name", ["pk", "sk", "ct", "ss"])
def test_one_changed_digit_is_a_failed_case_and_the_file_is_suspected(tmp_path, name):
    at = CLEAN.rindex(f"\n{name} = ") + 6 + 2 * 5
    text = CLEAN[:at] + ("1" if CLEAN[at] == "0" else "0") + CLEAN[at + 1 :]
    [row] = run(save(tmp_path / "a.rsp", text))
    assert counts([row]) == [(1, 1, 0)]
    assert re.fullmatch(
        rf"count = 1 \(line 10\): {name} from \w+ differs at byte 5: expected "
        rf"{text[at : at + 2]}, got {CLEAN[at : at + 2]} \(.*suspect the file\)",
        row.failures[0],
    )


def test_the_rejection_secret_is_checked(tmp_path):
    text = rsp_text("sk ct_n ss_n ct ss")
    [row] = run(save(tmp_path / "a.rsp", text.replace(answers(1)["ss_n"], answers(1)["ss"])))
    assert counts([row]) == [(1, 1, 0)]
    assert "ss_n from decaps differs" in row.failures[0]
    with pytest.raises(InputError, match="cut short: no ss_n"):
        run(save(tmp_path / "a.rsp", rsp_text("sk ct_n ct ss")))


@pytest.mark.parametrize(
    ("before", "inside", "name"),
    [
        ("", "ss_bad = 00\n", "ss_bad"),
        ("", f"pk = {answers(1)['pk']}\n", "pk"),
        (f"digest = {'ab' * 32}\n", "", "digest"),
        (f"[digest = {'ab' * 32}]\n[Level = 1]\n", "", "digest"),
    ],
    ids=range(4),
)
def test_a_field_that_is_not_checked_is_counted_and_named(tmp_path, before, inside, name):
    case = "".join(f"{role} = {answers(0)[role]}\n" for role in ("sk", "ct", "ss"))
    [row] = run(save(tmp_path / "a.rsp", before + case + inside))
    assert counts([row]) == [(1, 0, 1)]
    assert row.note == f"these fields are not checked: {name}"


def test_a_key_in_brackets_holds_until_the_next(tmp_path):
    def section(key, *cases):
        lines = (f"c: {answers(n)['c']}\nk: {answers(n)['k']}\n\n" for n in cases)
        return f"[dk: {answers(key)['dk']}]\n\n" + "".join(lines)

    [row] = run(save(tmp_path / "a.txt", section(0, 0, 0) + section(1, 1, 0)))
    assert counts([row]) == [(3, 1, 0)]
    assert row.failures[0].startswith("line 14: k from decaps differs")


def test_wrong_code_is_not_blamed_on_the_file(tmp_path):
    kem = broken(decaps=lambda dk, ct: flip_bit(GOOD.decaps(dk, ct), 8 * 31))
    [row] = run(save(tmp_path / "a.rsp", CLEAN), kem=kem)
    assert row.failed == 2
    assert re.search("ss from decaps differs at byte 31: expected .., got ..$", row.failures[0])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("ct = ", "ct = G", 1), "line 7: ct is not hexadecimal: digit 1 is 'G'"),
        (CLEAN[:-3], "line 15: ss is not hexadecimal: it has an odd number"),
        (CLEAN[:-4], "line 15: ss has 31 bytes where 32"),
        (CLEAN.replace("pk = ", "pk = 00", 1), "line 5: pk has 801 bytes where 800"),
        (CLEAN.replace("seed = ", "seed = 00", 1), "line 4: seed has 49 bytes"),
        (
            CLEAN[: CLEAN.rindex("ct = ")],
            r"count = 1 \(line 10\): the case is cut short: no ct, ss",
        ),
        (CLEAN[:500], r"count = 0 \(line 3\): the case has no answers"),
        (re.sub("(pk|sk|ct|ss) = .*", "\\1 =", CLEAN), "is a .req file"),
        (CLEAN.replace("count = 1", "<<<<<<< HEAD"), "line 10: expected 'name = value'"),
        (bytes(range(256)), "is not a text file"),
        ("Dear reader,\n", "is in no layout of vectors"),
    ],
    ids=range(11),
)
def test_damage_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=f"a.rsp.*{message}"):
        read_vectors([save(tmp_path / "a.rsp", text)])


@given(st.integers(0, len(CLEAN)), st.integers(0, 4000), st.text("0A=# \nkz", max_size=4))
def test_any_edit_gives_rows_or_a_message(tmp_path_factory, start, length, inserted):
    path = tmp_path_factory.getbasetemp() / "edited.rsp"
    try:
        rows = run(save(path, CLEAN[:start] + inserted + CLEAN[start + length :]))
    except InputError as error:
        assert str(path) in str(error)
    else:
        assert rows[0].passed + rows[0].failed > 0
