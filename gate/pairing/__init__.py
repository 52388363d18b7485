"""Two runs in; out come one paired table, the inventory of their columns, and any reasons why they cannot be compared.

In the order of a check: identity numbers the questions, worked_out adds retrieval scores, reviews corrects the
runs, inventory gives each column its role, matching builds the table, and unjudged adds the measures that no policy
names.
"""
