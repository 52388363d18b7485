"""A decision and a visitor's edits in; out comes what the gate would say of them. The decision itself never changes."""
