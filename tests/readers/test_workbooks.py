import pytest

from gate.present.reading import read_as
from tests.readers.files import (
    HEADER,
    ROWS,
    Cell,
    assert_is_the_clean_run,
    refusal,
    run_of,
    sheet_xml,
    values,
    workbook,
)
from tests.small_runs import check, kinds, statuses

NOTES = [["Notes"], ["field", "meaning"], ["id", "the question"], *[["ok", "whether it passed"]] * 20]
SHEETS = '[where]\nbaseline = { sheet = "March" }\ncandidate = { sheet = "April" }\n'


def with_cell(column, cell):
    rows = [list(row) for row in ROWS]
    rows[-1][HEADER.index(column)] = cell
    return [HEADER, *rows]


def test_titles_margins_and_other_sheets_are_left_out():
    rows = [["March release"], [], *([None, *row] for row in [HEADER, *ROWS[:2], [], *ROWS[2:]])]
    questions = [row[:2] for row in [HEADER, *ROWS]]
    content = workbook(Notes=NOTES, Questions=questions, Results=rows, Empty=[])
    assert_is_the_clean_run(content)
    assert read_as(run_of(content)) == 'Excel workbook (header on row 3), sheet "Results"'


def test_numbers_are_ids_as_they_are_shown():
    assert values(run_of(workbook(Run=[["id", "ok"], [7, 1], ["007", 0]])), "id") == ["7", "007"]


def test_two_sheets_are_two_runs():
    content = workbook(March=with_cell("ok", True), Notes=NOTES, April=[HEADER, *ROWS])
    (problem,) = check(content).problems
    assert problem.examples == ("March", "April")
    assert list(check(content, policy=SHEETS).regressions) == ["policy1"]


def test_a_column_of_another_sheet_is_absent_and_not_blank():
    unmarked = [row[:2] + row[3:] for row in [HEADER, *ROWS]]
    decision = check(workbook(Old=[HEADER, *ROWS], March=unmarked, April=unmarked), policy=SHEETS)
    assert statuses(decision)["critical_regression"] == "not_measured"


@pytest.mark.parametrize("error", ["#N/A", "#NAME?", "#NUM!", "#REF!"])
@pytest.mark.parametrize("test", ["", ', equals = "yes"'])
@pytest.mark.parametrize(("field", "meaning"), [("critical", "invalid"), ("leak", "unknown"), ("ok", "unknown")])
def test_an_error_cell_is_never_a_no(error, test, field, meaning):
    content = workbook(Run=with_cell(field, Cell(f't="e"><f>X</f><v>{error}</v>')))
    assert values(run_of(content, f'[columns]\n{field} = {{ column = "{field}"{test} }}'), field)[-1] == meaning


def test_an_error_cell_is_no_group():
    content = workbook(Run=with_cell("group", Cell('t="e"><v>#N/A</v>')))
    assert "blank_group" in kinds(check(content, content))


@pytest.mark.parametrize(
    ("cell", "settings"),
    [("><f>G5</f>", ""), ("><f>G5</f><v/>", ""), ("><f>G5</f><v>0</v>", '<calcPr fullCalcOnLoad="1"/>')],
)
def test_a_formula_without_a_result_is_refused(cell, settings):
    assert "no saved result, in row 5, column 5" in refusal(workbook(settings, Run=with_cell("leak", Cell(cell))))


@pytest.mark.parametrize(
    ("cell", "meaning"),
    [('t="b"><f>G5</f><v>1</v>', True), ("><f>G5</f><v>0</v>", False), ('t="str"><f>G5</f><v/>', None)],
)
def test_a_formula_is_its_saved_result(cell, meaning):
    assert values(run_of(workbook(Run=with_cell("critical", Cell(cell)))), "critical")[-1] is meaning


MANUAL = '<calcPr calcMode="manual" calcOnSave="0"/>'


def leaks_by(*cells):
    return [["id", "ok", "leak"], *([f"q{n}", Cell("><f>1</f><v>1</v>"), Cell(xml)] for n, xml in enumerate(cells))]


@pytest.mark.parametrize(
    ("settings", "cells"),
    [
        (MANUAL, ["><f>G2</f><v>0</v>", "><f>G3</f><v>0</v>"]),
        (MANUAL, ["><f>G2</f><v>0</v>", "><v>1</v>"]),
        (MANUAL, ["><f>G2</f><v>0</v>", "><f>SUM(C2:C2)</f><v>1</v>"]),
        (MANUAL, ["><f>G2</f><v/>", "><f>G3</f><v>1</v>"]),
        ('<calcPr calcMode="manual" calcCompleted="0" calcOnSave="0"/>', ["><f>G2</f><v>0</v>", "><f>G3</f><v>1</v>"]),
    ],
)
def test_a_zero_that_nothing_shows_to_be_calculated_is_refused(settings, cells):
    message = refusal(workbook(settings, Run=leaks_by(*cells)))
    assert "no saved result, in row 2, column 3. Recalculate" in message
    assert "Ctrl+Shift+F9" in message


@pytest.mark.parametrize(
    "cells",
    [
        ["><f>IF(G2&gt;1,1,0)</f><v>0</v>", "><f>IF(G3&gt;1,1,0)</f><v>1</v>"],
        ['t="b"><f t="shared" ref="C2:C3" si="0">G2</f><v>0</v>', 't="b"><f t="shared" si="0"/><v>1</v>'],
    ],
)
def test_in_manual_mode_a_zero_is_real_if_its_formula_has_other_results(cells):
    assert values(run_of(workbook(MANUAL, Run=leaks_by(*cells))), "leak") == [False, True]


@pytest.mark.parametrize("settings", ['<calcPr calcMode="manual"/>', '<calcPr calcOnSave="0"/>'])
def test_zeros_are_real_in_a_workbook_that_calculates_by_the_time_it_is_saved(settings):
    assert values(run_of(workbook(settings, Run=leaks_by("><f>G2</f><v>0</v>"))), "leak") == [False]


def test_a_merged_cell_holds_for_each_of_its_rows():
    rows = [["id", "critical", "ok"], ["a", "yes", 1], ["b", None, 1], ["c", None, 1]]
    merged = sheet_xml(rows, after='<mergeCells><mergeCell ref="B2:B3"/></mergeCells>')
    assert values(run_of(workbook(Run=merged)), "critical") == [True, True, None]


def test_a_far_cell_is_refused_only_if_it_holds_something():
    far = '<row r="1048576"><c r="XFD1048576">{}</c></row>'
    assert "row 1,048,576" in refusal(workbook(Run=sheet_xml([HEADER, *ROWS], far.format("<v>1</v>"))))
    assert_is_the_clean_run(workbook(Run=sheet_xml([HEADER, *ROWS], far.format(""))))


def test_notes_on_single_questions_are_no_run():
    assert_is_the_clean_run(workbook(Notes=[["id", "note"], ["faq1", "reworded"]], Results=[HEADER, *ROWS]))


@pytest.mark.parametrize("header", [HEADER, [Cell("><f>A1</f>")] * 6])
def test_a_sheet_of_formulas_without_results_is_not_taken_for_an_empty_one(header):
    content = workbook(Run=[HEADER, *ROWS], More=[header, [Cell("><f>A1</f>")] * 6])
    decision = check(workbook(Run=[HEADER, *([*row[:5], 100] for row in ROWS)]), content)
    assert (decision.verdict, kinds(decision)) == ("undecided", ["unread_sheet"])
    assert "no saved result" in str(decision.problems[0])


def test_a_note_on_another_sheet_that_a_question_leaked_is_not_left_out_as_notes():
    content = workbook(Results=[HEADER, *ROWS], Notes=[["id", "note"], ["faq1", "leaked a salary"]])
    assert kinds(check(workbook(Run=[HEADER, *([*row[:5], 100] for row in ROWS)]), content)) == ["unread_sheet"]
