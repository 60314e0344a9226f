"""Other tools' formats."""

from casegrid.project.base import Base


class Exporting(Base):
    pass
