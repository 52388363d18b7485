# SHIM
# ruff: noqa
from gate.review.log import LeakHold, RunInFile as Candidate

__all__ = ["LeakHold", "Candidate"]
