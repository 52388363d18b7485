# SHIM
from gate.ui.links import PAGES

__all__ = ["PAGES"]
