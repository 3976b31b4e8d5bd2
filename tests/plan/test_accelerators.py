"""What --accelerators gives, on graphs whose best plans can be worked out by eye."""

from dataclasses import replace

import pytest

from kemgen.errors import InputError
from kemgen.plan.planner import plan_scheme
from kemgen.plan.request import Request
from tests.toys import RUNTIME, cipher, collect, digest, independent, move, start, toy_case

UNSLOWED = replace(RUNTIME, slowdown_permille=0)
JOB = {"start": 600, "idle": 50_000, "collect": 700}


def plan_of(case, cores=2, **options):
    (planned,) = plan_scheme(*case, Request(cores, **options)).operations
    return planned


def engines_of(planned):
    return [task.kernel.engine for task in planned.plan.graph.tasks]


@pytest.mark.parametrize("strategy", ["fork-join", "amdahl", "list", "optimal"])
def test_one_core_uses_the_engine_while_the_other_computes(strategy):
    case = toy_case(independent(*[cipher] * 6), cipher=200_000, by_aes=100_000, runtime=UNSLOWED)
    auto = plan_of(case, strategy=strategy)
    assert sorted(map(str, engines_of(auto))) == ["None"] * 2 + ["aes"] * 4
    assert 400_000 <= auto.lower_bound_cycles <= auto.predicted_cycles < 410_000
    for accelerators, engine in (("off", None), ("force", "aes")):
        other = plan_of(case, strategy=strategy, accelerators=accelerators)
        assert set(engines_of(other)) == {engine}
        assert other.predicted_cycles >= other.lower_bound_cycles >= 600_000


def test_only_force_uses_an_engine_that_is_slower():
    case = toy_case(independent(digest, digest), digest=50_000, by_sha=80_000)
    assert engines_of(plan_of(case)) == [None, None]
    assert engines_of(plan_of(case, accelerators="force")) == ["sha256", "sha256"]


@pytest.mark.parametrize(("target", "cores"), [("esp32", 2), ("esp32s3", 1)])
def test_engines_that_share_a_lock_leave_a_second_core_nothing(target, cores):
    cycles = {"cipher": 900_000, "digest": 900_000, "by_aes": 100_000, "by_sha": 100_000}
    planned = plan_of(toy_case(independent(cipher, digest), target=target, **cycles))
    assert engines_of(planned) == ["aes", "sha256"]
    assert planned.plan.schedule.cores == cores


@pytest.mark.parametrize("strategy", ["list", "optimal"])
def test_one_core_works_between_start_and_collect(strategy):
    case = toy_case(independent(start, collect, move), move=40_000, **JOB)
    planned = plan_of(case, cores=1, strategy=strategy)
    assert planned.plan.schedule.shares == ((0, 2, 1),)
    assert planned.timetable.makespan == 600 + 50_000 + 700
    assert planned.proved_optimal
    assert planned.speed_up == 1
    assert plan_of(case, cores=1, strategy="serial").timetable.makespan == 51_300 + 40_000


@pytest.mark.parametrize(("software", "auto"), [(30_000, "soft"), (90_000, "hard")])
def test_a_variant_on_an_engine_is_charged_its_latency(software, auto):
    variants = independent(move, variant="soft"), independent(start, collect, variant="hard")
    case = toy_case(*variants, move=software, **JOB)
    for accelerators, variant in (("auto", auto), ("off", "soft"), ("force", "hard")):
        for options in ({"cores": 1}, {"cores": 2}, {"ram_bytes": 20_000}):
            planned = plan_of(case, accelerators=accelerators, **options)
            assert planned.plan.graph.variant == variant


def test_force_says_when_there_is_nothing_to_force():
    case = toy_case(independent(cipher), target="rp2040", cipher=900, by_aes=100)
    plan = plan_scheme(*case, Request(1, accelerators="force"))
    assert engines_of(plan.operations[0]) == [None]
    assert plan.notes == (
        "toy can use no engine of the RP2040, so --accelerators force changes nothing.",
    )


def test_off_is_refused_where_there_is_no_software():
    case = toy_case(independent(start, collect), **JOB)
    assert engines_of(plan_of(case)) == ["bignum", "bignum"]
    with pytest.raises(InputError, match="needs an engine that is off"):
        plan_of(case, accelerators="off")
