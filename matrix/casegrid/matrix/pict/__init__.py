"""Models in the language of Microsoft's PICT, and their covering arrays."""
