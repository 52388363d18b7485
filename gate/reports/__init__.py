"""A decision in; text, Markdown, HTML, JUnit or JSON out. `verify` goes the other way, from a stored report to its
files.
"""
