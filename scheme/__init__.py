"""The vocabulary: channels, scales, terms, grades, table schemas and errors."""
