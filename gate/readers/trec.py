"""TREC's run files, which are runs, and its qrels, which are a question set. Both become a row for each topic."""

import pyarrow as pa
import pyarrow.compute as pc

from gate.base.problems import UnreadableError
from gate.readers.records import as_one_cell
from gate.readers.table import Table, check_size

_NUMBER = r"(?i)^[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf|infinity)$"
_RUN_LINE = "topic Q0 document rank score tag"
_QRELS_LINE = "topic 0 document grade"


def read_run(data: bytes) -> Table:
    """In trec_eval's order, which ignores the ranks: by score, and then by the document's id, both descending."""
    topic, _, document, _, score, tag = _fields(data, _RUN_LINE, "score")
    # trec_eval 9 and pytrec_eval keep a score in 32 bits, so scores that differ only in later digits are tied.
    scores = score.cast(pa.float32(), safe=False)
    lines = pa.table({"run": tag, "id": topic, "score": scores, "document": document})
    ranked = lines.sort_by([("score", "descending"), ("document", "descending")])
    # Without threads, each list keeps the order of the table.
    lists = ranked.group_by(["run", "id"], use_threads=False).aggregate([("document", "list")]).sort_by("id")
    return Table(
        pa.table({"id": lists["id"], "run": lists["run"], "retrieved_ids": lists["document_list"]}), "TREC run"
    )


def read_qrels(data: bytes) -> Table:
    topic, _, document, grade = _fields(data, _QRELS_LINE, "grade")
    lines = pa.table({"id": topic, "document": document, "grade": grade})
    lists = lines.group_by("id", use_threads=False).aggregate([("document", "list"), ("grade", "list")])
    documents, grades = (lists[name].combine_chunks() for name in ("document_list", "grade_list"))
    relevant = pa.MapArray.from_arrays(documents.offsets, documents.flatten(), grades.flatten())
    return Table(pa.table({"id": lists["id"], "relevant_ids": relevant}), "TREC qrels", lists_every_question=False)


def _fields(data: bytes, layout: str, numeric: str) -> list[pa.Array]:
    """A column for each word of `layout`. The one called `numeric` holds floats. A line may be a # comment."""
    lines = pc.utf8_trim_whitespace(pc.split_pattern(as_one_cell(data).cast(pa.large_string()), "\n").flatten())
    is_filled, titles = pc.match_substring_regex(lines, "^[^#]"), layout.split()
    check_size(len(lines), len(titles))
    fields = pc.if_else(is_filled, pc.ascii_split_whitespace(lines), None)
    _refuse_first(
        pc.not_equal(pc.list_value_length(fields), len(titles)), f"does not have {len(titles)} fields", layout
    )
    columns = {title: pc.list_element(fields, place) for place, title in enumerate(titles)}
    _refuse_first(
        pc.invert(pc.match_substring_regex(columns[numeric], _NUMBER)), f"has a {numeric} that is no number", layout
    )
    return [
        column.filter(is_filled).cast(pa.float64() if title == numeric else pa.string())
        for title, column in columns.items()
    ]


def _refuse_first(is_bad: pa.Array, fault: str, layout: str) -> None:
    if (line := pc.index(is_bad, True).as_py()) >= 0:
        raise UnreadableError(
            f"it starts like a TREC file, but line {line + 1:,} {fault}", f'Write each line as "{layout}".'
        )
