"""Runs JavaScript and jq in child processes, under limits."""
