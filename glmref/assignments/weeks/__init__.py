"""For each week: the inputs, the reference and the known slips of each function to write."""
