import pytest

from gate.readers import sheet_survey
from gate.readers.plain_cells import plain_cells
from tests.readers.files import HEADER, ROWS, Cell, sheet_xml

SHARED = [Cell('s="2" t="s"><v>1</v>'), Cell('t="s"><v>1</v>'), Cell('t="s"><v>0</v>')]
PLAIN = sheet_xml(
    [HEADER, *ROWS, SHARED], '<row r="9" spans="1:9"><c r="AB9"><v>1</v></c><c r="ZZ9" s="1"/></row><row r="99"/>'
)


def surveyed(xml):
    found = sheet_survey.SheetSurvey("Run", hidden=False, zero_is_a_placeholder=False, shared_lengths=[3, 10])
    found.read(xml.encode())
    return found.height, found.width, found.text_length


def test_both_surveys_agree():
    indented = PLAIN.replace("<row", "\n<row")
    assert plain_cells(PLAIN.encode())
    assert not plain_cells(indented.encode())
    assert surveyed(PLAIN) == surveyed(indented) == (9, 28, 23)


@pytest.mark.parametrize(
    "cell", ['<c r="A1"><f>1</f></c>', "<c><v>1</v></c>", '<c t="s" r="A1"><v>0</v></c>', "<!-- -->"]
)
def test_anything_else_is_walked(cell):
    assert not plain_cells(sheet_xml([], f'<row r="1">{cell}</row>').encode())
