"""What a launch shows: its summary, its tabs, and comparisons of several."""
