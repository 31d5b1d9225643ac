"""What the grains do together, gathered in one pass over the measurements."""
