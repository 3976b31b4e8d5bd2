import pytest

from kemgen.kinds.kem.references import DRAFTS, SCHEMES
from kemgen.verify.vectors import read_vectors
from tests.verify.fixtures import GOOD, acvp_documents, answers, counts, rsp_text, run, save

DRAFT = DRAFTS[GOOD.name]
KYBER, NINETIES = SCHEMES["kyber512"], SCHEMES["kyber512-90s"]
WHOLE = "seed pk sk ct ss"


def name_of(value):
    return getattr(value, "name", value)


def schemes_in(path):
    [file] = read_vectors([path])
    return [case.scheme for case in file.cases]


@pytest.mark.parametrize("names", [WHOLE, "sk ct ss", "m pk ct ss", "d z pk sk"])
@pytest.mark.parametrize("kem", [GOOD, KYBER, NINETIES], ids=name_of)
def test_the_values_tell_the_scheme(tmp_path, kem, names):
    assert counts(run(save(tmp_path / "a.rsp", rsp_text(names, kem)), kem=kem)) == [(2, 0, 0)]


@pytest.mark.parametrize("names", [WHOLE, "sk ct ss"])
def test_saber_is_not_taken_for_the_scheme_whose_ciphertexts_are_as_long(tmp_path, names):
    saber = SCHEMES["saber"]
    assert counts(run(save(tmp_path / "a.rsp", rsp_text(names, saber)), kem=saber)) == [(2, 0, 0)]


@pytest.mark.parametrize(
    ("written", "tested"),
    [(KYBER, GOOD), (NINETIES, GOOD), (DRAFT, GOOD), (GOOD, KYBER), (KYBER, NINETIES)],
    ids=name_of,
)
def test_a_look_alikes_file_names_the_cause(tmp_path, written, tested):
    [row] = run(save(tmp_path / "other.rsp", rsp_text(kem=written)), kem=tested)
    assert counts([row]) == [(0, 1, 2)]
    assert f"{written.name} has the sizes of {tested.name}, but" in row.failures[0]

    save(tmp_path / "own.rsp", rsp_text(kem=tested))
    assert counts(run(tmp_path, kem=tested)) == [(0, 0, 2), (2, 0, 0)]


@pytest.mark.parametrize("field", WHOLE.split())
@pytest.mark.parametrize("kem", [GOOD, KYBER, NINETIES], ids=name_of)
def test_a_damaged_case_fails_and_is_not_skipped(tmp_path, kem, field):
    value = answers(0, kem)[field]
    text = rsp_text(kem=kem).replace(value, value[:-1] + ("1" if value[-1] == "0" else "0"))
    assert counts(run(save(tmp_path / "a.rsp", text), kem=kem)) == [(1, 1, 0)]


def test_a_case_that_proves_nothing_goes_with_its_neighbour(tmp_path):
    text = rsp_text("sk ct ss", KYBER).replace(answers(0, KYBER)["ss"], "00" * 32)
    assert schemes_in(save(tmp_path / "a.rsp", text)) == [KYBER.name] * 2


def test_joined_files_keep_their_schemes(tmp_path):
    kems = [KYBER, GOOD, SCHEMES["saber"], NINETIES]
    path = save(tmp_path / "a.rsp", "".join(rsp_text(kem=kem) for kem in kems))
    assert schemes_in(path) == [kem.name for kem in kems for _ in range(2)]


def test_acvp_keys_of_the_draft_are_recognised(tmp_path):
    document = acvp_documents()[2]
    document["testGroups"][0]["tests"][0] |= {key: answers(0, DRAFT)[key] for key in ("ek", "dk")}
    assert schemes_in(save(tmp_path / "a.json", document))[:2] == [DRAFT.name, GOOD.name]
