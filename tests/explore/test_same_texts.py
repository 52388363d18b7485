import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from gate.explore.same_texts import same_texts

TEXTS = st.none() | st.builds(
    "{}{}{}{}".format,
    st.sampled_from(["", "  "]),
    st.sampled_from(["", "长" * 39, "word " * 30]),
    st.sampled_from(["", "a", "b"]),
    st.sampled_from(["", "\n"]),
)


@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=8))
def test_it_agrees_with_comparing_the_trimmed_texts(pairs):
    before, after = zip(*pairs, strict=True)
    rows = np.arange(len(pairs))
    found = same_texts(
        (pa.chunked_array([before], pa.string()), rows), (pa.chunked_array([after[::-1]], pa.string()), rows[::-1])
    )
    assert found.tolist() == [bool(old and new and old.strip() and old.strip() == new.strip()) for old, new in pairs]


def test_rows_beyond_the_first_block():
    texts = pa.chunked_array([["The same opening, " * 5 + str(row % 3) for row in range(4_500)]])
    rows = np.arange(4_500)
    assert same_texts((texts, rows), (texts, rows[::-1])).tolist() == (rows % 3 == 1).tolist()
