"""The freshness review, people's decisions and versions."""

from casegrid.project.scoring import Scoring


class Reviewing(Scoring):
    pass
