"""Reads a project's taxonomy: its files, its format and its expressions."""
