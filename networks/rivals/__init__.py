"""The other methods of the papers, and their comparison with the hierarchy."""
