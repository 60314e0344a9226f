"""Fills a suite's cells: the writers of the customer's words, and the run that turns them into a dataset."""
