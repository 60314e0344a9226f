"""Manuals and policies as passages: loading, splitting, selection, extractive questions and changes."""
