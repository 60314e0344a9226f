"""Driving a system under test: the commands."""
