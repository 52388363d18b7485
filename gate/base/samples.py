# SHIM
# ruff: noqa
from gate.base.app_files import Sample, samples

__all__ = ["Sample", "samples"]
