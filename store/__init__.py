"""The disk: input files, the cache, revisions and locks."""
