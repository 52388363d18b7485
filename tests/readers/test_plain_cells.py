import pytest

from gate.readers.workbook import _plain_cells, _plain_text_sizes, _SheetSurvey, _Zeros
from tests.readers.files import HEADER, ROWS, Cell, sheet_xml

SHARED = [Cell('s="2" t="s"><v>1</v>'), Cell('t="s"><v>1</v>'), Cell('t="s"><v>0</v>')]
PLAIN = sheet_xml(
    [HEADER, *ROWS, SHARED], '<row r="9" spans="1:9"><c r="AB9"><v>1</v></c><c r="ZZ9" s="1"/></row><row r="99"/>'
)


def is_plain(xml, results_are_real=True):
    return _plain_cells(xml.encode(), results_are_real=results_are_real) is not None


def surveyed(xml):
    survey = _SheetSurvey("Run", hidden=False, zeros=_Zeros.REAL, shared_lengths=[3, 10])
    survey.read(xml.encode())
    return survey.height, survey.width, survey.text_length


def test_both_surveys_agree():
    indented = PLAIN.replace("<row", "\n<row")
    assert is_plain(PLAIN)
    assert not is_plain(indented)
    assert surveyed(PLAIN) == surveyed(indented) == (9, 28, 23)


@pytest.mark.parametrize(
    "cell",
    [
        '<c r="A1"><f>1</f></c>',
        "<c><v>1</v></c>",
        '<c t="s" r="A1"><v>0</v></c>',
        "<!-- -->",
        '<c r="A1"><f>1</f><v></v></c>',
    ],
)
def test_anything_else_is_walked(cell):
    assert not is_plain(sheet_xml([], f'<row r="1">{cell}</row>'))


@pytest.mark.parametrize(
    "cell",
    [
        '<c r="XA1048"><f>A1&gt;2</f><v>0</v></c>',
        '<c r="XA1048" s="3" t="b"><f t="shared" si="0"/><v>1</v></c>',
        '<c r="XA1048" t="str"><f aca="false">IF(A2="P0","x","")</f><v></v></c>',
        '<c r="XA1048" t="str"><f t="s"/><v/></c>',
    ],
)
def test_a_formula_is_plain_if_a_spreadsheet_saved_its_result(cell):
    xml = sheet_xml([], f'<row r="1048">{cell}</row>')
    assert is_plain(xml)
    assert not is_plain(xml, results_are_real=False)
    assert surveyed(xml) == surveyed(xml.replace("<row", "\n<row")) == (1048, 625, 0)


def test_shared_texts_are_sized_with_their_markup_unless_a_tag_could_hide():
    texts = '<?xml version="1.0"?><sst><si><t>abc</t></si><si/><si ><t>&lt;si></t></si></sst>'
    assert _plain_text_sizes(texts.encode()).tolist() == [19, 5, 30]
    assert _plain_text_sizes(b"<sst/>").tolist() == []
    assert _plain_text_sizes(texts.replace("<si/>", "<!-- <si/> -->").encode()) is None
    assert _plain_text_sizes(texts.replace("<si/>", "<x:si/>").encode()) is None
