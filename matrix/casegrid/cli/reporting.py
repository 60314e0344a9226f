"""The HTML report and the Markdown summary: the commands."""
