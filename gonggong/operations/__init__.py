"""Keeping an installation well: backups, upgrades, health checks and metrics."""
