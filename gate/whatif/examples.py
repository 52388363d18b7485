# SHIM
# ruff: noqa
from gate.whatif.session import EXAMPLES, WhatIfExample as Example

__all__ = ["EXAMPLES", "Example"]
