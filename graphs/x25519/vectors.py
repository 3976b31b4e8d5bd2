"""How X25519's published vectors are recognised: Wycheproof's, and RFC 7748's as CIRCL has them."""

from kemgen.verify.kem.json_lists import ListLayout, json_layout

_BASE_POINT = (9).to_bytes(32, "little")

CURVES = {"curve25519": "x25519"}
JSON_LAYOUTS = [
    json_layout(
        ListLayout("x25519", {"scalar": "dk", "input": "ct", "output": "ss"}, ("scalar", "input")),
        ListLayout("x25519", {"times": "", "key": "ss"}, ("times", "key"), start=_BASE_POINT),
    )
]
