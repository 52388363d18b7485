"""The sections of the Exactness page."""
