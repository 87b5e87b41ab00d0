"""Runs: their queue, prompts, reports and approvals."""
