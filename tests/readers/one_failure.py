"""A short run in each format, written by `write(ok, latency)`. Only its last question can fail."""

import csv
import gzip
import io
import json

from gate.readers.packed import Archive
from tests.readers.files import HEADER, ROWS, archive, as_json, fixture, parquet, workbook_parts
from tests.small_runs import as_bytes


def _fixture(name):
    """Its leak check is renamed, so that one policy reads every format."""
    return fixture(name).replace(b"no_leak", b"polite").replace(b"No Leak", b"Polite")


def _rows(ok, latency):
    rows = [[*row[:-1], latency] for row in ROWS]
    rows[1][0] = "faq,2"
    rows[-1][HEADER.index("ok")] = ok
    return rows


def _records(ok, latency):
    return [dict(zip(HEADER, row, strict=True)) for row in _rows(ok, latency)]


def _as_csv(rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def _csv(ok, latency):
    return _as_csv([HEADER, *_rows(ok, latency)])


def _first_rows(name):
    return list(csv.reader(io.StringIO(_fixture(name).decode())))[:3]


def _promptfoo_csv(ok, latency):
    rows = _first_rows("promptfoo-threshold.csv")
    rows[1][2] += str(latency)
    rows[-1][3] = "PASS" if ok else "FAIL"
    return _as_csv(rows)


def _ragas_csv(ok, latency):
    header, first, last = (row[:-1] for row in _first_rows("ragas-nan.csv"))
    return _as_csv([[*header, "latency_ms"], [*first, latency], [*last[:-1], float(ok), latency]])


def _junit(ok, latency):
    report = fixture("pytest-passing.xml").strip().replace(b'"100"', b'"%d"' % latency)
    if ok:
        return report
    failed = report.replace(b"</testcase></testsuite>", b'<failure message="no" /></testcase></testsuite>')
    return failed.replace(b'failures="0"', b'failures="1"')


def _promptfoo(ok, latency):
    document = json.loads(_fixture("promptfoo-threshold.json"))
    summary = document["results"]
    del summary["results"][2:], document["config"]["tests"]
    summary["stats"] |= {"successes": 2, "failures": 0}
    summary["results"][-1] |= {"success": ok, "latencyMs": latency}
    return document


def _inspect(ok, latency):
    log = Archive(fixture("inspect-scorers.eval"))
    header, sample = (
        json.loads(log.read(name).replace(b"no_leak", b"polite"))
        for name in ("header.json", "samples/faq-01_epoch_1.json")
    )
    header["results"]["total_samples"] = 1
    sample["scores"]["includes"]["value"] = "C" if ok else "I"
    return header | {"samples": [sample | {"events": [{}], "events_data": None, "total_time": latency}]}


def _deepeval(ok, latency):
    document = json.loads(_fixture("deepeval-error.json"))
    case = document["testCases"][0] | {"success": ok, "completionTime": latency}
    case["metricsData"][0] |= {"success": ok, "score": float(ok)}
    return document | {"testCases": [case], "testPassed": 1, "testFailed": 0}


def _azure(ok, latency):
    document = json.loads(_fixture("azure-error.json"))
    first, second = document["rows"][:2]
    results = {"outputs.contains.passed": ok, "outputs.contains.score": float(ok), "inputs.latency_ms": latency}
    return document | {"rows": [second, first | results]}


def _lm_eval(ok, latency):
    first, last = map(json.loads, fixture("lm-eval-filters.jsonl").splitlines()[:2])
    return [first | {"filtered_resps": [str(latency)]}, last | {"exact_match": float(ok)}]


def workbook_members(ok, latency):
    return workbook_parts(Run=[HEADER, *_rows(str(ok), latency)])


def _inspect_archive(ok, latency):
    log = _inspect(ok, latency)
    return archive({"samples/1.json": as_json(log.pop("samples")[0]), "header.json": as_json(log)})


def _json_of(document):
    return lambda ok, latency: as_json(document(ok, latency))


DOCUMENTS = {
    "plain": lambda ok, latency: {"run": {"model": "m"}, "results": _records(ok, latency)},
    "promptfoo": _promptfoo,
    "Inspect": _inspect,
    "DeepEval": _deepeval,
    "Azure": _azure,
    "lm-eval": _lm_eval,
}
WITH_AN_END = {
    "gzip": lambda ok, latency: gzip.compress(_csv(ok, latency), mtime=0),
    "Parquet": lambda ok, latency: parquet(_records(ok, latency), write_page_checksum=True),
    "workbook": lambda ok, latency: archive(workbook_members(ok, latency)),
    "Inspect archive": _inspect_archive,
    "JUnit": _junit,
    **{f"{name} JSON": _json_of(document) for name, document in DOCUMENTS.items()},
}
FILES = WITH_AN_END | {
    "CSV": _csv,
    "JSON Lines": lambda ok, latency: as_bytes(_records(ok, latency)),
    "promptfoo CSV": _promptfoo_csv,
    "Ragas CSV": _ragas_csv,
}
