# SHIM
# ruff: noqa
from gate.whatif.edits import PolicyDraft as Draft, as_text, is_by_group, successor_file

__all__ = ["Draft", "as_text", "is_by_group", "successor_file"]
