"""Results as JUnit XML, which CI systems display."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from dunnock.errors import Source

# XML 1.0 cannot hold these even as character references.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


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
        parent.extend([_case(case, suite.name) for case in suite.cases])
    indent(root)
    document = _NOT_XML.sub(lambda match: ascii(match[0])[1:-1], tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{document}\n'


def _totals(cases: Sequence[Case]) -> dict[str, str]:
    return {
        "tests": str(len(cases)),
        "failures": str(sum(case.failure is not None for case in cases)),
        "errors": "0",
        "skipped": str(sum(case.failure is None and case.skipped is not None for case in cases)),
        "time": f"{sum(case.seconds or 0 for case in cases):.3f}",
    }


def _case(case: Case, suite: str) -> Element:
    element = Element("testcase", name=case.name, classname=suite)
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
