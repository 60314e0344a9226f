"""Scoring saved traces, and comparing runs: the commands."""
