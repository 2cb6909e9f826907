"""Great Expectations suites, built from the scheme."""
