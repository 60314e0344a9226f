"""The HTML report and the Markdown summary."""
