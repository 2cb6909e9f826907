"""Explanations, pages, charts and the workbook, from a revision's tables."""
