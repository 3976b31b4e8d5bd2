"""Reading and changing the tables of costs in the working folder."""

import json
from dataclasses import replace

from kemgen.graph.catalogue import load_scheme
from kemgen.profile.finding import find_costs
from kemgen.profile.model import Spread
from kemgen.profile.store import table_path
from kemgen.run.profiles import store_profiles, usual_subject
from kemgen.targets.description import load_target


def edit(path, change):
    data = json.loads(path.read_text())
    change(data)
    path.write_text(json.dumps(data))


def stored_profile(scheme, target="esp32"):
    subject = usual_subject(load_scheme(str(scheme)), load_target(target))
    return find_costs(subject.scheme, subject.target, subject.code).reading.profile


def store_changed(scheme, target="esp32", factor=lambda task: 1, **runtime):
    """Stores the scheme's costs in the user's table, each task's multiplied by `factor`."""
    profile = stored_profile(scheme, target)
    tasks = {
        operation: {name: Spread(*[factor(name) * one.median] * 3) for name, one in some.items()}
        for operation, some in profile.tasks.items()
    }
    changed = replace(
        profile, tasks=tasks, runtime_cycles=replace(profile.runtime_cycles, **runtime)
    )
    store_profiles([(load_scheme(str(scheme)), changed)], load_target(target), exact=True)


def label_as_a_boards(target="esp32"):
    """Turns the user's simulated table into a board's, and returns its path."""

    def label(table):
        table["source"] = "board"
        for section in table["sections"]:
            section["setup"]["timing"] = {}

    path = table_path(target, "simulated").rename(table_path(target, "board"))
    edit(path, label)
    return path
