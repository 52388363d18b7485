# SHIM
# ruff: noqa
from gate.setup.carry_over import _ABOUT_A_ROLE, is_for_setup, needs_setup, waits_for_setup

__all__ = ["_ABOUT_A_ROLE", "is_for_setup", "needs_setup", "waits_for_setup"]
