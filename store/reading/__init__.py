"""Turns an office's files, in whatever format, into columns of text."""
