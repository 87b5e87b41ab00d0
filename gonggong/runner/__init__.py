"""Runs agents in workspaces. The same on every machine; no Django here."""
