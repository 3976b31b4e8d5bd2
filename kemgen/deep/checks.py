"""Runs the plain suites and every deep check, as independent jobs side by side."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from kemgen.deep import edges, leaks, races
from kemgen.deep.driver import write_driver
from kemgen.deep.outcomes import Job, Outcome, rows
from kemgen.errors import CheckError
from kemgen.run.build import Component
from kemgen.run.verification import verify_component
from kemgen.targets.description import Target
from kemgen.verify.suites import SuiteResult
from kemgen.verify.vectors import VectorFile


def verify_deeply(
    component: Component, names: Sequence[str], target: Target, files: Sequence[VectorFile] = ()
) -> Iterator[SuiteResult]:
    chosen = tuple(component.scheme_names(names))
    try:
        yield from verify_component(component, chosen, target, files)
    except CheckError as error:  # the deep checks may well say why
        yield SuiteResult(chosen[0], "plain suites", 0, 1, 0, (str(error),))
    with tempfile.TemporaryDirectory(prefix="kemgen-") as folder:
        subject = leaks.Subject(component, chosen, write_driver(component, chosen, Path(folder)))
        jobs: list[Job] = [
            *edges.jobs(component, chosen, target),
            *races.jobs(component, chosen),
            *leaks.simulator_jobs(subject),
            *leaks.host_jobs(subject),
            partial(leaks.beyond_reach, subject),
        ]
        yield from sorted(rows(run_jobs(jobs)), key=lambda row: chosen.index(row.scheme))


def run_jobs(jobs: Iterable[Job]) -> list[Outcome]:
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        return [outcome for done in pool.map(lambda job: list(job()), jobs) for outcome in done]
    finally:
        pool.shutdown(cancel_futures=True)
