"""Datasets on disk: the shape of a case, and reading and replacing the files."""
