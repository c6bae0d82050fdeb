"""Reads `$(name)`, and writes each value safely for where it stands. Pure."""
