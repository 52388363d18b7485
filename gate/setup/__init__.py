"""Someone's own files in, a policy to start from out."""
