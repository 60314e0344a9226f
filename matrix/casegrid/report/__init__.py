"""A dataset's state as one HTML page, or as a Markdown summary."""
