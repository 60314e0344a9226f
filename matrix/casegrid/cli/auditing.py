"""Testing the suite itself: the commands."""
