"""From someone's own files to a policy: what the columns hold, what each is proposed to be, and what was chosen."""
