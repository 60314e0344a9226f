"""The freshness review, people's decisions and versions: the commands."""
