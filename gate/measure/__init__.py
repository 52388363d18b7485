"""A paired table in, figures out: exact rates, means and percentiles, and how far they would carry to similar
questions.
"""
