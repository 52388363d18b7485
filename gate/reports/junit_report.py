"""JUnit XML, with one case per rule. Undecided is an error there, so that no reader takes it for green."""

import re
from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from gate.base.display import sentence
from gate.judge.decision import Decision
from gate.reports import Extras, text_report

_ELEMENTS = {"block": "failure", "not_measured": "error", "off": "skipped"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def render(decision: Decision, extras: Extras) -> str:
    cases = [(rule.name, _ELEMENTS.get(rule.status), sentence(rule.clause)) for rule in decision.rules]
    if decision.figures is None:
        cases.append(("comparable_runs", "error", "; ".join(map(str, decision.problems))))
    elif stopping := [problem for problem in decision.problems if problem.stops_pass]:
        cases.append(("all_accounted_for", "error", "; ".join(map(str, stopping))))
    found = Counter(element for _, element, _ in cases)
    totals = {"tests": len(cases), "failures": found["failure"], "errors": found["error"], "skipped": found["skipped"]}
    attributes = {"name": "paired-gate"} | {name: str(total) for name, total in totals.items()}
    root = Element("testsuites", attributes)
    suite = SubElement(root, "testsuite", attributes)
    properties = SubElement(suite, "properties")
    hashes = {f"{role}_sha256": source.sha256 or "" for role, source in decision.inputs.items()}
    policy = "" if decision.policy.problem else decision.policy.fingerprint
    for name, value in {"verdict": decision.verdict, "policy_sha256": policy, **hashes}.items():
        SubElement(properties, "property", name=name, value=value)
    for name, element, message in cases:
        case = SubElement(suite, "testcase", classname="paired-gate", name=name)
        if element:
            SubElement(case, element, message=message).text = message
    # CI servers attach the file that "[[ATTACHMENT|path]]" names in this element.
    SubElement(suite, "system-out").text = text_report.render(decision, extras).replace("[[", "[ [")
    indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + _NOT_XML.sub("\ufffd", tostring(root, "unicode")) + "\n"
