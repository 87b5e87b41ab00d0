"""Puts the apps together as a server."""
