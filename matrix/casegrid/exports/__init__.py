"""A dataset in other tools' formats."""
