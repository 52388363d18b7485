"""The sections of the Policy page."""
