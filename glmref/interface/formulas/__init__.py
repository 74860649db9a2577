"""`fit_formula`: from a formula and a table to a design, a response and an offset."""
