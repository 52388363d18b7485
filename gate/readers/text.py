# SHIM
from gate.readers import to_utf8

__all__ = ["to_utf8"]
