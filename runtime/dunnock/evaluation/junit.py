"""Results as JUnit XML, which CI systems display."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from dunnock.errors import Source

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Case:
    """One check. It passed unless it has a reason in `failure` or in `skipped`."""

    name: str
    failure: str | None = None
    skipped: str | None = None
    output: str = ""
    """What was measured, or the detail of a failure."""
    seconds: float | None = None
    source: Source | None = None


@dataclass(frozen=True, slots=True)
class Suite:
    """Checks of one kind."""

    name: str
    cases: Sequence[Case]


def junit_xml(suites: Iterable[Suite]) -> str:
    """The whole document, to be saved as UTF-8. Suites with no cases are left out."""
    suites = [suite for suite in suites if suite.cases]
    root = Element("testsuites", _totals([case for suite in suites for case in suite.cases]))
    for suite in suites:
        parent = SubElement(root, "testsuite", {"name": suite.name, **_totals(suite.cases)})
        seen: Counter[str] = Counter()
        for case in suite.cases:
            # CI systems keep one case of each name, which could hide a failure.
            seen[case.name] += 1
            name = case.name if seen[case.name] == 1 else f"{case.name} ({seen[case.name]})"
            parent.append(_case(case, name, suite.name))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{legible(tostring(root, "unicode"))}\n'


def legible(text: str) -> str:
    """With control characters spelled out, as `\\x1b`. They break XML and steer terminals."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def _totals(cases: Sequence[Case]) -> dict[str, str]:
    return {
        "tests": str(len(cases)),
        "failures": str(sum(case.failure is not None for case in cases)),
        "errors": "0",
        "skipped": str(sum(case.failure is None and case.skipped is not None for case in cases)),
        "time": f"{sum(case.seconds or 0 for case in cases):.3f}",
    }


def _case(case: Case, name: str, suite: str) -> Element:
    element = Element("testcase", name=name, classname=suite)
    if case.seconds is not None:
        element.set("time", f"{case.seconds:.3f}")
    if case.source:
        element.attrib |= {"file": case.source.file, "line": str(case.source.line)}
    if case.failure is not None:
        # Some systems show only the attribute, others only the text.
        text = f"{case.failure}\n{case.output}".rstrip()
        SubElement(element, "failure", message=case.failure).text = text
    elif case.skipped is not None:
        SubElement(element, "skipped", message=case.skipped)
    elif case.output:
        SubElement(element, "system-out").text = case.output
    return element
