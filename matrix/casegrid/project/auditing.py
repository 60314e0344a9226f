"""Testing the suite itself."""

from casegrid.project.base import Base


class Auditing(Base):
    pass
