"""How the vectors of X-Wing's draft are recognised."""

from kemgen.verify.kem.json_lists import ListLayout, json_layout

_NAMES = {"seed": "seed", "eseed": "m", "sk": "dk", "pk": "ek", "ct": "ct", "ss": "ss"}

JSON_LAYOUTS = [json_layout(ListLayout("x-wing", _NAMES, ("eseed",)))]
