"""The pytest plugin of argate. It runs the tests that argate asks for, and reports them as JUnit XML.

$ARGATE_PYTEST is a folder with cases.json: the ids to run, or [] for all. Each pytest leaves a file
there. It is NAME.unfinished until every test has run, and then NAME.xml, or NAME.empty if all were skipped.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import time
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import pytest
from _pytest.junitxml import bin_xml_escape, mangle_test_address

# These make pytest run a part of the suite, by what failed in this run or the last.
PARTIAL_RUN_OPTIONS = ("maxfail", "lf", "stepwise", "stepwise_skip", "stepwise_reset")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    folder = os.environ.get("ARGATE_PYTEST")
    if not folder or os.environ.get("PYTEST_CURRENT_TEST"):  # A test has started this pytest.
        return
    for option in PARTIAL_RUN_OPTIONS:
        setattr(config.option, option, 0)
    ids = json.loads(Path(folder, "cases.json").read_bytes())
    if ids:
        config.pluginmanager.register(Selection(ids))
        config.known_args_namespace.cov_fail_under = 0  # A few tests cannot cover what the suite does.
    if os.environ.get("ARGATE_SPANS"):
        config.pluginmanager.register(Spans(os.environ["ARGATE_SPANS"]))
    if not hasattr(config, "workerinput"):  # The workers of xdist report to their controller.
        config.pluginmanager.register(Report(config, Path(folder), is_partial=bool(ids)))


def case_id(item: pytest.Item) -> str:
    """Returns the id that argate gives the test when it reads the report."""
    *classes, name = mangle_test_address(item.nodeid)
    if item.config.option.junitprefix:
        classes.insert(0, item.config.option.junitprefix)
    suite = item.config.getini("junit_suite_name").strip()
    names = ["" if suite == "pytest" else suite, ".".join(classes).strip(), bin_xml_escape(name).strip()]
    return "::".join(
        part
        for i, part in enumerate(names)
        if part and not any(re.match(re.escape(part) + r"([ .:$]|\Z)", later) for later in names[i + 1 :])
    )


class Selection:
    """Deselects all tests but some."""

    def __init__(self, ids: list[str]) -> None:
        self.ids = {unicodedata.normalize("NFC", each) for each in ids}

    def is_wanted(self, item: pytest.Item) -> bool:
        return unicodedata.normalize("NFC", case_id(item)) in self.ids

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> None:
        config.hook.pytest_deselected(items=[item for item in items if not self.is_wanted(item)])
        items[:] = filter(self.is_wanted, items)


class Spans:
    """Notes when each test runs, by which argate tells whose a model call is."""

    def __init__(self, path: str) -> None:
        self.file = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)

    def note(self, case: str, start: int) -> None:
        os.write(self.file, json.dumps({"id": case, "start": start, "end": time.time_ns()}).encode() + b"\n")

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Iterator[None]:
        start = time.time_ns()
        yield
        self.note(case_id(item), start)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[object]) -> Iterator[None]:
        start = time.time_ns()
        yield
        if fixturedef.scope != "function":  # Later tests share what it made.
            self.note("", start)


class Report:
    """Has pytest write its report for argate, and says whether the run was finished."""

    def __init__(self, config: pytest.Config, folder: Path, is_partial: bool) -> None:
        self.path = folder / f"pytest-{time.time_ns()}-{os.getpid()}.unfinished"
        self.path.touch()
        self.is_partial = is_partial
        self.ended: set[str] = set()
        self.has_outcome = self.has_failure = self.is_finished = False
        own = config.option.xmlpath
        self.own_report = Path(os.path.expandvars(own)).expanduser().absolute() if own and not is_partial else None
        config.option.xmlpath = str(self.path)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when not in ("setup", "call"):  # Its teardown, or the crash of its worker.
            self.ended.add(report.nodeid)
        self.has_failure |= report.failed
        if report.failed or hasattr(report, "wasxfail") or (report.when == "call" and report.passed):
            self.has_outcome = True

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        normal = [pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED]
        if self.is_partial:  # The tests may belong to another pytest of the same command.
            normal.append(pytest.ExitCode.NO_TESTS_COLLECTED)
        self.is_finished = session.exitstatus in normal and len(self.ended) >= session.testscollected
        # The gate judges failed tests, and the command goes on. Any other failure, as of coverage, stands.
        if self.is_finished and (self.has_failure or session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED):
            session.exitstatus = pytest.ExitCode.OK

    def pytest_unconfigure(self) -> None:
        if self.own_report:
            self.own_report.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.path, self.own_report)
        if self.is_finished:
            self.path.rename(self.path.with_suffix(".xml" if self.has_outcome else ".empty"))
