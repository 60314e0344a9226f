"""Driving a system under test."""

from casegrid.project.scoring import Scoring


class Running(Scoring):
    pass
