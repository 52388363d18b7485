"""Files and a policy in, a `Decision` out. This is the only package that decides."""
