"""Two runs of one system in; out come how often each rule blocks by chance, and a policy that allows for that."""
