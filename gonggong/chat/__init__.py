"""The one intake, and whatever spans groups, bots and runs."""
