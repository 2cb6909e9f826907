"""Grades university teaching from questionnaires."""
