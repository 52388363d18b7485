# SHIM
from gate.readers.facts import without_locations

__all__ = ["without_locations"]
