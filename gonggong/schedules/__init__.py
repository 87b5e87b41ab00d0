"""Requests that are made at set times."""
