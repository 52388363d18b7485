"""Two runs in; out come one paired table, the inventory of their columns, and any reasons why they cannot be
compared.
"""
