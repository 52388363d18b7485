"""Words and numbers that every stage uses: exact numbers and how they read, column names, measures, problems, limits.

Nothing here knows about files, runs or rules.
"""
