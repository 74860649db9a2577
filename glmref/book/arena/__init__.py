"""The arena's pages, which are made from its stored results. No method is run."""
