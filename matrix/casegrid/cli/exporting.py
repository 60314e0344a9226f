"""Other tools' formats: the commands."""
