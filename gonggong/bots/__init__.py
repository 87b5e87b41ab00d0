"""Bots, the machines that they run on, and their seats in groups."""
