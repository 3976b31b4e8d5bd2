import json
from collections.abc import Mapping
from dataclasses import dataclass, field

import pytest

from kemgen.emit.manifest import FORMAT, read_manifest
from kemgen.errors import InputError
from kemgen.records import ADDED_LATER, dump_record, load_record
from tests.support import ROOT


@dataclass(frozen=True)
class Part:
    count: int
    share: float
    used: bool


@dataclass(frozen=True)
class Whole:
    names: tuple[str, ...]
    parts: Mapping[str, tuple[Part, ...]]
    spare: Part | None
    notes: tuple[str, ...] = field(default=(), metadata=ADDED_LATER)


WHOLE = Whole(("a",), {"A[0]": (Part(1, -0.5, True),)}, None)


def loaded(tmp_path, text):
    (tmp_path / "w.json").write_text(text)
    return load_record(Whole, tmp_path / "w.json", 1, "Delete it.")


def test_a_field_that_was_added_later_is_stored_only_when_it_is_set(tmp_path):
    noted = Whole((), {}, Part(0, 1.0, False), ("note",))
    assert "notes" not in dump_record(WHOLE, 1)
    assert [loaded(tmp_path, dump_record(one, 1)) for one in (WHOLE, noted)] == [WHOLE, noted]


def test_the_shipped_manifest_is_written_again_byte_for_byte():
    folder = ROOT / "generated" / "esp32"
    assert dump_record(read_manifest(folder), FORMAT) == (folder / "kemgen.json").read_text()


def with_part(**changes):
    return {"parts": {"A[0]": [{"count": 1, "share": 1, "used": True} | changes]}}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"names": "ab"}, "names must be a list"),
        ({"names": ["a", 1]}, "names[1] must be text"),
        ({"parts": []}, "parts must be an object"),
        ({"spare": [1]}, "spare must be an object"),
        ({"spare": {"count": 1, "used": True}}, "spare.share is missing"),
        ({"notes": None}, "notes must be a list"),
        (with_part(used="no"), "parts.A[0][0].used must be true or false"),
        (with_part(share=float("inf")), "parts.A[0][0].share must be a number"),
        *(
            (with_part(count=bad), "parts.A[0][0].count must be a whole number, 0 or more")
            for bad in (-1, 1.5, "1", True, None, 1 << 48)
        ),
    ],
)
def test_damage_names_the_field(tmp_path, changes, message):
    with pytest.raises(InputError) as caught:
        loaded(tmp_path, json.dumps(json.loads(dump_record(WHOLE, 1)) | changes))
    assert str(caught.value).endswith(f"w.json is damaged: {message}. Delete it.")
