"""Scoring saved traces, and comparing runs."""

from casegrid.project.base import Base


class Scoring(Base):
    pass
