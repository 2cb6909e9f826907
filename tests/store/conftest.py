from tests.inputs import any_term, book_term, grid_term, term

__all__ = ["any_term", "book_term", "grid_term", "term"]
