"""A file's tables in, one validated run out.

This stage chooses the sheets and rows, finds each field's column, reads the cells, and decides what may be quoted.
"""
