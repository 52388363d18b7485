# SHIM
# ruff: noqa
from gate.whatif.edits import (
    FIELD_TITLES as TITLES,
    EditableCell as Cell,
    editable_cells as cells_of,
    editable_scores,
    matching_questions as matching,
    cell_mistakes as mistakes,
    field_title as title_of,
)

__all__ = ["TITLES", "Cell", "cells_of", "editable_scores", "matching", "mistakes", "title_of"]
