"""What runs use: its record, its sums, and the limits on it."""
