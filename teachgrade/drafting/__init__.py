"""Drafts `scheme.toml` from an office's files."""
