import pytest

from kemgen.errors import InputError
from kemgen.verify import vectors
from kemgen.verify.known_answers import known_answers
from kemgen.verify.schemes import SCHEMES
from tests.support import shared
from tests.verify.fixtures import acvp_documents, counts, rsp_text, run, save

OTHER_RSP = f"count = 0\nseed = 00\npk = {'00' * 992}\nsk = 00\nct = {'00' * 768}\nss = 00\n"


def test_a_folder_is_searched_and_strangers_in_it_do_no_harm(tmp_path):
    save(tmp_path / "deep/er/good.RSP", rsp_text())
    save(tmp_path / "larger.rsp", rsp_text(kem=SCHEMES["ml-kem-768"]))
    save(tmp_path / "other.rsp", OTHER_RSP)
    save(tmp_path / "prompt.json", acvp_documents()[0] | {"algorithm": "ML-DSA"})
    save(tmp_path / "wycheproof.json", {"algorithm": "ML-KEM", "testGroups": []})
    save(tmp_path / "response.json", {"vsId": 9, "testGroups": [{"tests": [{"tcId": 1}]}]})
    for name in ("junk.rsp", "junk.json", "notes.txt", "._good.rsp"):
        save(tmp_path / name, bytes(range(256)))
    rows = run(tmp_path)
    assert [row.scheme for row in rows] == ["ml-kem-512", "ml-kem-768", "other", "other"]
    assert counts(rows) == [(2, 0, 0), (0, 0, 2), (0, 0, 1), (0, 0, 6)]


def test_a_damaged_file_in_a_folder_is_not_passed_over(tmp_path):
    save(tmp_path / "a.rsp", rsp_text()[:-10])
    with pytest.raises(InputError, match=r"a\.rsp, line 15"):
        run(tmp_path)


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("", "it holds no .rsp case"),
        ("# Kyber768\n", "it holds no .rsp case"),
        ("{}", "it holds no .rsp case"),
        (OTHER_RSP, "are for another scheme"),
        (rsp_text(kem=SCHEMES["ml-kem-768"]), "ml-kem-768, and the code under test is ml-kem-512"),
    ],
    ids=range(5),
)
def test_a_file_or_folder_with_no_usable_case_fails(tmp_path, content, why):
    good = save(tmp_path / "good.rsp", rsp_text())
    path = save(tmp_path / "folder/a.rsp", content)
    for given in (path, path.parent):
        _, row = run(good, given)
        assert (row.suite, row.passed, row.failed) == (str(given), 0, 1)
        assert why in row.failures[0]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"cannot read .*absent\.rsp"):
        run(tmp_path / "absent.rsp")


def test_a_file_over_the_limit_is_refused_or_in_a_folder_skipped(tmp_path):
    save(tmp_path / "a.rsp", rsp_text())
    with (tmp_path / "huge.rsp").open("wb") as file:
        file.truncate(vectors.LIMIT_BYTES + 1)
    assert counts(run(tmp_path)) == [(2, 0, 0), (0, 0, 1)]
    with pytest.raises(InputError, match="larger than the limit of 64 MB"):
        run(tmp_path / "huge.rsp")


def test_the_published_vectors_pass_and_other_schemes_are_skipped():
    rows = list(known_answers(SCHEMES, vectors.read_vectors([shared("vectors")])))
    assert [sum(column) for column in zip(*counts(rows), strict=True)] == [387, 0, 1]
    assert SCHEMES.keys() - {row.scheme for row in rows} == {"x25519-ml-kem-768"}


def test_published_draft_vectors_are_recognised():
    [row] = run(shared("vectors/cctv/unluckysample/ML-KEM-768.txt"), kem=SCHEMES["ml-kem-768"])
    assert "ml-kem-768 (draft)" in row.failures[0]
