"""The language of rules and phrases: Jinja's syntax over plain data, with exact numbers."""
