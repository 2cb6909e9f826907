"""The parts of the validate stage: parsing cells, tying rows to units, and the account of what fails."""
