"""Programming assignments that check and grade themselves."""
