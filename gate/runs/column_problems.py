# SHIM
# ruff: noqa
from gate.runs.problems import no_result, no_unit, quoted, suggested_test

__all__ = ["no_result", "no_unit", "quoted", "suggested_test"]
