"""Running a system under test, and scoring what it did."""
