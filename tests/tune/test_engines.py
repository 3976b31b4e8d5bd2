"""What tuning learns and stores about engines, with a chip that is played by the timing model."""

import json
import math
from dataclasses import replace

import pytest

from kemgen.emit.choices import BuildChoices
from kemgen.errors import InputError
from kemgen.plan.engines import engine_tasks
from kemgen.plan.model import Case, SchemePlan
from kemgen.plan.operation import OperationPlanner, problem_of
from kemgen.plan.planner import plan_scheme
from kemgen.plan.request import Request
from kemgen.profile.model import Costs
from kemgen.schedule.steps import Give, Schedule, Take
from kemgen.schedule.timing import predict
from kemgen.stored import record
from kemgen.stored.plans import best_known
from kemgen.targets.description import load_target
from kemgen.tune import tuner
from kemgen.tune.feedback import corrected
from kemgen.tune.trial import Timing, Trace
from tests.toys import cipher, collect, independent, move, start, toy_case

ESP32 = load_target("esp32")
CIPHERS = independent(cipher, cipher, cipher)
MIXED = toy_case(CIPHERS, cipher=200_000, by_aes=100_000)
SOFTWARE_WINS = toy_case(CIPHERS, cipher=100_000, by_aes=200_000)
ENGINE_WINS = toy_case(CIPHERS, cipher=900_000, by_aes=100_000)


class Chip:
    """Stands in for `Bench`: every plan takes what the true costs predict."""

    def __init__(self, case):
        self._costs = Costs(*case)

    def _run(self, plan):
        (one,) = plan.operations
        return predict(problem_of(one.plan.graph, self._costs, 2, settled=True), one.plan.schedule)

    def time(self, plan, build):
        return Timing({"f": self._run(plan).makespan}, ram_bytes=0, flash_bytes=0)

    def trace(self, plan, build=None):
        seen = (slot.waited + slot.end - slot.start for slot in self._run(plan).slots)
        return Trace({"f": dict(enumerate(seen))}, None)


def known(case, accelerators):
    (found,), _ = best_known([case], Request(2, accelerators=accelerators), print)
    return found


@pytest.fixture
def tune(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def tuned(case, accelerators, truth=None, rounds=()):
        monkeypatch.setattr(tuner, "Bench", lambda *_: Chip(truth or case))
        request, build = Request(2, accelerators=accelerators), BuildChoices.usual(ESP32)
        one = tuner.Tuner(known(case, accelerators), build, request, math.inf, print)
        for label, work in one.plan_rounds():
            if label.startswith(rounds):
                one.run_round(label, work)
        one.save(finished=True)
        return one.best.plan.operations[0].plan

    return tuned


def test_waits_in_a_trace_are_not_taken_for_work():
    cycles = {"cipher": 900_000, "by_aes": 9000, "move": 30_000}
    graph = independent(cipher, cipher, cipher, start, collect, move)
    case = toy_case(graph, start=600, idle=60_000, collect=700, **cycles)
    schedule = Schedule(((Give(1), 0, 3, 5, 4, Take(1)), (Take(0), 1, 2, Give(0))))
    planner = OperationPlanner(case[0].operations[0], Costs(*case), Request(2))
    planned = planner.adopt(graph.on_engines({0, 1, 2}), schedule)
    assert [task for task, slot in enumerate(planned.timetable.slots) if slot.waited] == [1, 4]
    plan = SchemePlan(*case, (planned,))
    assert corrected(plan, Chip(case).trace(plan)) is plan.profile


def test_an_engines_cost_is_learned_apart_from_softwares():
    plan = plan_scheme(*ENGINE_WINS, Request(1))
    costs = Costs(plan.scheme, corrected(plan, Chip(SOFTWARE_WINS).trace(plan)), plan.target)
    assert costs.on_engine(CIPHERS) == (200_000,) * 3
    assert costs.of(CIPHERS) == (900_000,) * 3


@pytest.mark.parametrize(
    ("believed", "truth", "expected"),
    [
        (toy_case(CIPHERS, cipher=900_000, by_aes=2_000_000), ENGINE_WINS, (0, 1, 2)),
        (toy_case(CIPHERS, cipher=2_000_000, by_aes=200_000), SOFTWARE_WINS, ()),
    ],
)
def test_an_implementation_that_the_profile_wrongs_is_measured(tune, believed, truth, expected):
    assert engine_tasks(tune(believed, "auto", truth, rounds="feedback").graph) != expected
    assert engine_tasks(tune(believed, "auto", truth, rounds="engines").graph) == expected


@pytest.mark.parametrize(
    ("case", "tuned_under", "serves"),
    [
        (MIXED, "auto", {"auto"}),
        (SOFTWARE_WINS, "auto", {"auto", "off"}),
        (ENGINE_WINS, "auto", {"auto", "force"}),
        (SOFTWARE_WINS, "off", {"auto", "off"}),
        (SOFTWARE_WINS, "force", {"force"}),  # auto may use it, and does better afresh
    ],
)
def test_stored_plans_serve_the_settings_that_allow_them(tune, case, tuned_under, serves):
    stored = tune(case, tuned_under)
    plans = {mode: known(case, mode).plan for mode in ("off", "auto", "force")}
    assert {mode for mode, plan in plans.items() if plan.tuned} == serves
    for plan in (plans[mode].operations[0].plan for mode in serves):
        assert plan.schedule == stored.schedule
        assert engine_tasks(plan.graph) == engine_tasks(stored.graph)


def test_each_setting_keeps_its_own_entry_and_a_damaged_one_is_refused(tune):
    for mode in ("off", "force"):
        tune(MIXED, mode)
    path = record.tuning_path("esp32", "toy")
    data = json.loads(path.read_text())
    off, forced = (entry["plans"]["f"] for entry in data["entries"])
    assert (off.get("on_engines"), forced["on_engines"]) == (None, [0, 1, 2])
    off["on_engines"], forced["on_engines"] = [1], [0, 1, 2, 7]
    path.write_text(json.dumps(data))
    for mode in ("off", "force"):
        with pytest.raises(InputError, match="is damaged: f cannot have just those tasks"):
            known(MIXED, mode)


def test_a_scheme_with_no_use_for_engines_has_one_entry_for_every_setting(tune):
    case = toy_case(independent(move, move), move=100_000)
    tune(case, "force")
    text = record.tuning_path("esp32", "toy").read_text()
    assert "accelerators" not in text and "on_engines" not in text  # as in released files
    assert all(known(case, mode).plan.tuned for mode in ("off", "auto", "force"))


def test_a_chip_without_the_engine_needs_no_cost_for_it():
    scheme, profile, target = toy_case(CIPHERS, target="rp2040", cipher=1000, by_aes=1)
    timed = {name: spread for name, spread in profile.tasks["f"].items() if " on " not in name}
    found = known(Case(scheme, replace(profile, tasks={"f": timed}), target), "auto")
    assert not found.plan.operations[0].plan.graph.engines
