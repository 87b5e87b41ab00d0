"""Connections at work, all on one event loop. The database is reached through a few threads."""
