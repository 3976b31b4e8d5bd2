"""The paper's selection and totals, from its Table 1 as a published profile.

The profile's runtime is the paper's model: 68 us to fork and join, and nothing else.
"""

from dataclasses import dataclass
from pathlib import Path

from kemgen.profile.store import load_profile
from kemgen.schedule.problem import Problem
from kemgen.schedule.stages import Stage, stages
from kemgen.schedule.strategies import STRATEGIES, Settings
from kemgen.schedule.timing import predict

PROFILE = load_profile(Path(__file__).with_name("table_1.json"), "esp32", "azevedo-2025")
CYCLES_PER_MS = PROFILE.clock_hz // 1000
_FUNCTIONS = {name: spread.median for name, spread in PROFILE.tasks["functions"].items()}

# The paper does not count calls. These are the reference implementation's, for k = 2.
_ENCRYPT = {
    "polyvec_frombytes": 1,
    "gen_matrix": 1,
    "indcpa_noise_eta": 1,
    "polyvec_ntt": 1,
    "polyvec_basemul_acc_montgomery": 3,
    "polyvec_invntt_tomont": 1,
    "polyvec_add": 1,
    "polyvec_reduce": 1,
    "polyvec_compress": 1,
}
_DECRYPT = [
    "polyvec_decompress",
    "polyvec_frombytes",
    "polyvec_ntt",
    "polyvec_basemul_acc_montgomery",
]
_CALLS = {
    "keygen": {
        "gen_matrix": 1,
        "indcpa_noise_keypair": 1,
        "polyvec_ntt": 2,
        "polyvec_basemul_acc_montgomery": 2,
        "poly_tomont": 2,
        "polyvec_add": 1,
        "polyvec_reduce": 1,
        "polyvec_tobytes": 2,
    },
    "encaps": _ENCRYPT,
    "decaps": _ENCRYPT | {name: _ENCRYPT.get(name, 0) + 1 for name in _DECRYPT},
}

# Table 2, in milliseconds: one core, every function split, and the selected ones split.
TABLE_2 = {
    "keygen": (7.460, 5.273, 5.141),
    "encaps": (8.990, 6.468, 6.352),
    "decaps": (11.214, 8.240, 8.120),
}


@dataclass(frozen=True)
class Total:
    operation: str
    strategy: str
    published_ms: float
    predicted_ms: float


def _in_sequence(calls: list[str], rest_cycles: int) -> Problem:
    """Model each call as two equal halves after the call before it, and the rest as serial."""
    names = ["rest", *(name for name in calls for _ in "ab")]
    cycles = [rest_cycles, *(_FUNCTIONS[name] // 2 for name in names[1:])]
    call_of = [(task + 1) // 2 for task in range(len(names))]
    tasks = range(len(names))
    edges = tuple((a, b, 0) for b in tasks for a in tasks if call_of[b] == call_of[a] + 1)
    stage_names = tuple(f"{name} {call}" for name, call in zip(names, call_of, strict=True))
    resources = (None,) * len(names)
    return Problem(
        tuple(names), tuple(cycles), edges, stage_names, resources, 2, PROFILE.runtime_cycles
    )


def table_1() -> dict[str, Stage]:
    return dict(zip(_FUNCTIONS, stages(_in_sequence(list(_FUNCTIONS), 0))[1:], strict=True))


def table_2() -> list[Total]:
    """The time outside the 13 functions is what the paper's one-core total leaves for it."""
    totals = []
    for operation, (one_core_ms, *published) in TABLE_2.items():
        calls = [name for name, count in _CALLS[operation].items() for _ in range(count)]
        rest = round(one_core_ms * CYCLES_PER_MS) - sum(_FUNCTIONS[name] for name in calls)
        problem = _in_sequence(calls, rest)
        for strategy, published_ms in zip(("fork-join", "amdahl"), published, strict=True):
            makespan = predict(problem, STRATEGIES[strategy](problem, Settings()).schedule).makespan
            totals.append(Total(operation, strategy, published_ms, makespan / CYCLES_PER_MS))
    return totals
