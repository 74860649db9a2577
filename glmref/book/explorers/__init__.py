"""The interactive figures of the cards. Each module's `explorer()` returns a `Plot`."""
