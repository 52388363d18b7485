"""From someone's own files to a policy. The Setup page and `gate init` take the same steps:

1. `layout` settles which rows or headings are the baseline, and which the candidate.
2. `survey` describes each column, and finds how the two runs' questions pair up.
3. `proposal` gives each column a use, and leaves it open where there is a doubt. `id_pairs` finds those of
   retrieval by their values.
4. `choices` holds the setup while the user changes it, and turns it into a policy.

`words` and `starter_policy` put a setup into words, and `carry_over` keeps it for other files and for links.
"""
