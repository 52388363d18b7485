"""A TOML file in, a `Policy` out, and back again; and how two policies differ."""
