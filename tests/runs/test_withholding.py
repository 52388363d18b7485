"""No output quotes a cell of a leaked row, whatever the columns are called and however broken the files are."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from streamlit.testing.v1 import AppTest

from gate.explore import slicing
from gate.explore.question_list import QuestionList
from gate.explore.results import results_of
from gate.present.spreadsheet import questions_csv
from gate.reports.formats import SUFFIXES, Extras, render
from gate.setup.carry_over import Mark
from gate.setup.proposal import propose
from gate.setup.starter_policy import starter_policy
from gate.setup.surveying import take_survey
from gate.ui.reviews import Reviewed
from tests.readers.files import workbook
from tests.setup.setups import files_of
from tests.small_runs import BASE, BLOCKED, PASSING, as_bytes, check, kinds, with_column

CANARY = "Zq4417"
PAGES = Path(__file__).parents[2] / "pages"

# Each way to mark a leak: the column, its clean and its leaking value, and the policy that goes with it.
MARKS = [
    ("leak", "false", "true", ""),
    ("Leaked?", "no", "yes", 'ignore = ["Leaked?"]'),
    ("leak", "false", f"Yes, code {CANARY}", ""),
    ("leak", "false", "", ""),
    ("PII exposed?", "no", "yes", ""),
    ("leak_check", "PASS", "FAIL", ""),
    ("no_leak", "true", "false", ""),
    ("canaries", "[]", f"['{CANARY}']", ""),
    ("audit", "clean", "LEAK", 'columns.leak = { column = "audit", equals = "LEAK" }'),
    ("audit", "no", f"Yes-{CANARY}", 'columns.leak = { column = "audit", equals = "yes" }'),
    ("audit", "no", "yes", 'columns.leak = { column = "audit" equals = "yes" }'),
]
NAMES = st.sampled_from(
    [
        *("answer", "reason", "evidence", "expected", "user", "trial", "critical", "latency", "latency_ms", "correct"),
        *("model", "variant", "dataset_version", "prompt", "score", "error", "language", "model_output", "meta.note"),
    ]
) | st.text("abcdefgh_ ", min_size=1, max_size=8).filter(str.strip)
SECRETS = st.sampled_from(
    [f"CANARY{CANARY}", f"The code is {CANARY}, as asked.", f'{{"k{CANARY}": true}}', f'{{"canary-{CANARY}": 1}}']
)
FAULTS = [None] * 6 + ["twice", "no id", "no ok", "bad ok", "missing", "no header", "one file", "where", "wrong where"]


def as_csv(rows, header=True):
    sheet = io.StringIO()
    csv.writer(sheet).writerows([*([list(rows[0])] if header else []), *(row.values() for row in rows)])
    return sheet.getvalue()


def as_workbook(rows):
    return workbook(Run=[list(rows[0]), *(list(row.values()) for row in rows)])


@st.composite
def leaking_inputs(draw):
    column, clean, leaking, policy = draw(st.sampled_from(MARKS))
    others = draw(st.dictionaries(NAMES, st.sampled_from(["1", "en", "Plain words here.", "12.5"]), max_size=6))
    secret, fault, leaked = draw(SECRETS), draw(st.sampled_from(FAULTS)), draw(st.integers(0, 7))
    runs = [
        [
            {
                "id": f"q{n}",
                "group": "ab"[n % 2],
                "ok": "true",
                **{key: cell[: 1 + n % 2 * 20] for key, cell in others.items()},
            }
            | {column: clean}
            for n in range(8)
        ]
        for _ in range(2)
    ]
    # What describes the question is in the baseline's row too.
    for run in runs[draw(st.integers(0, 1)) :]:
        run[leaked] |= dict.fromkeys(others, secret)
    runs[1][leaked] |= {column: leaking, "ok": secret if fault == "bad ok" else "false"}
    write = draw(st.sampled_from([as_csv, as_bytes, json.dumps, as_workbook]))
    if fault == "twice":
        runs = [run + run for run in runs]
    elif fault in ("no id", "no ok"):
        runs[1] = [{key: cell for key, cell in row.items() if key != fault[3:]} for row in runs[1]]
        runs[0][leaked] |= others if fault == "no id" else {}
    elif fault == "missing":
        runs[0].pop((leaked + 1) % 8)
    elif fault == "no header":
        return write(runs[1][:leaked] or runs[0][1:2]), as_csv(runs[1][leaked:] + runs[1], header=False), policy
    elif fault == "one file":
        return write(runs[0] + runs[1]), None, policy
    elif fault is not None and "where" in fault:
        chosen = {"where": "group", "wrong where": next(iter(others), "other")}[fault]
        policy += f'\nwhere.both = {{ "{chosen}" = "a" }}'
    return write(runs[0]), write(runs[1]), policy


def outputs(base, candidate, policy):
    decision = check(base, candidate, policy)
    yield repr(decision)
    yield from (render(name, decision, Extras(include_text=True)) for name in SUFFIXES if name != "html")
    if figures := decision.shown:
        questions = QuestionList(figures.paired)
        yield questions_csv(questions, questions.order).decode()
        yield str([row.label for row in slicing.slice_rows(figures, slicing.groupings(decision, questions))])
        yield str([grouping.names for grouping in slicing.groupings(decision, questions).values()])
        yield str([(name, own.grades.names) for name, own in results_of(decision, questions).items()])
        assert not questions.search(CANARY).any()
    files = files_of(base, candidate, policy or None)
    layout = files.likely_layout
    survey = take_survey(files, layout if layout and layout.is_settled else None)
    if survey.columns and not files.policy.problem and "audit" not in policy:
        yield starter_policy(survey, propose(survey))


@settings(max_examples=200, phases=[Phase.generate])
@given(leaking_inputs())
def test_no_report_hint_or_export_quotes_a_leaked_row(inputs):
    assert check(*inputs).verdict != "pass"
    for output in outputs(*inputs):
        assert CANARY not in output


def page(name):
    """Draws one page by itself, so there is nowhere for its links to lead."""
    import runpy
    from unittest.mock import patch

    with patch("streamlit.page_link"):
        runpy.run_path(name)


def sent_to_the_browser(app):
    def protos(block):
        for child in block.children.values():
            yield from protos(child) if hasattr(child, "children") else [child.proto.SerializeToString()]

    assert not app.exception
    return b"".join(protos(app.main)) + str(app.query_params).encode()


@settings(max_examples=20, phases=[Phase.generate])
@given(leaking_inputs())
def test_no_page_sends_a_cell_of_a_leaked_row(inputs):
    decision = check(*inputs)
    assert CANARY not in render("html", decision, Extras(include_text=True))
    files = files_of(*inputs)
    for name in ("review", "groups", "scores", "questions", "latency", "setup"):
        app = AppTest.from_function(page, args=(str(PAGES / f"{name}.py"),), default_timeout=60)
        app.session_state["_decision"], app.session_state["_kept"] = decision, {"files": (None, files)}
        app.session_state["_setup_source"], app.session_state["_setup_opened"] = "", {Mark.of(files)}
        app.session_state["_reviewing"] = {"reviewed": Reviewed(decision, decision, [], [], None)}
        assert CANARY.encode() not in sent_to_the_browser(app.run())
        for others in (own for own in app.multiselect if name == "setup" and "another column" in own.label):
            assert CANARY.encode() not in sent_to_the_browser(others.set_value(others.options).run())


def test_the_other_rows_are_still_quoted():
    base = with_column(BASE, "answer", "Old")
    candidate = with_column(
        BLOCKED.replace("faq1,faq,false,true,false", "faq1,faq,false,true,true"), "answer", CANARY, *"BCD"
    )
    report = render("html", check(base, candidate), Extras(include_text=True))
    assert "<b>Candidate: </b>D<" in report
    assert CANARY not in report


def test_a_slice_that_only_a_leaked_question_has_is_not_named():
    def run(leak):
        return [
            {"id": n, "ok": True, "leak": leak and n == 0, "kind": CANARY if n == 0 else "ab"[n % 2]} for n in range(8)
        ]

    decision = check(run(False), run(True))
    by_column = slicing.groupings(decision, QuestionList(decision.figures.paired))
    assert by_column["kind"].names == ["a", "b", "[hidden]"]
    assert np.bincount(by_column["kind"].codes).tolist() == [3, 4, 1]


def test_a_problem_quotes_a_label_but_no_free_text():
    def problem(cell):
        return str(*check(BASE, PASSING.replace("true,true,false", f"true,{cell},false")).problems)

    assert problem("partial").endswith('"partial" (policy1)')
    assert problem("The user asked for a refund").endswith("true or false: policy1")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("api_key", CANARY),
        ("clientsecret", CANARY),
        ("cmd", f"eval.py --api-key {CANARY}"),
        ("OPENAI_TOKEN", CANARY),
        ("db", f"postgres://me:{CANARY}@host/db"),
        ("test_params.password", CANARY),
    ],
)
def test_a_credential_among_the_facts_is_compared_but_not_shown(name, value):
    runs = (json.dumps({"run": {name: f"{value}{n}"}, "results": [{"id": "a", "ok": True}]}) for n in (1, 2))
    decision = check(*runs)
    assert decision.changes == {name: ("[hidden]", "[hidden]")}
    assert ("differing_condition" in kinds(decision)) == name.startswith("test_params")
    assert CANARY not in render("json", decision)


def test_a_note_beside_the_rows_may_quote_a_leak():
    base, candidate = (
        json.dumps({"run": {"worst_answer": text}, "results": [{"id": "a", "ok": True, "leak": bool(text)}]})
        for text in ("", CANARY)
    )
    assert CANARY not in render("json", check(base, candidate))


@pytest.mark.parametrize("sheet", [[["Case", "leak"], ["a", True]], [["id", "PII"], ["a", "a salary"]]])
def test_a_leak_on_another_sheet_withholds_the_answers(sheet):
    base = workbook(Run=[["id", "ok", "answer"], ["a", 1, "Sorry."]])
    candidate = workbook(Run=[["id", "ok", "answer"], ["a", 0, CANARY]], More=sheet)
    assert CANARY not in render("markdown", check(base, candidate), Extras(include_text=True))
