"""Methods compared on the same data."""
