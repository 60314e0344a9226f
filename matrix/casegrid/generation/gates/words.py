"""The gates that judge one case's words on their own, with no model and no other case."""

from casegrid.generation.gates.answer_leak import AnswerLeak
from casegrid.generation.gates.faithful import Faithful
from casegrid.generation.gates.figures import Figure
from casegrid.generation.gates.knowledge import Knowledge
from casegrid.generation.gates.languages import language_of
from casegrid.generation.gates.personal_data import PersonalData
from casegrid.generation.gates.rejection import Rejection
from casegrid.generation.gates.speech import Speech
from casegrid.generation.gates.stating import unit_of
from casegrid.generation.gates.units import MINUTES
from casegrid.generation.jobs import Job, Words
from casegrid.taxonomy.model import Taxonomy


def _is_own(figure: Figure, job: Job) -> bool:
    """Whether `figure` is plainly a mentioned number or a level's. Most are, which spares the closer checks."""
    if figure.loose and figure.unit not in MINUTES:
        return True
    value = figure.values[0]
    for mention in job.mentions:
        if mention.value == value and figure.equals(value, unit_of(job.cell.scenario, mention.expression)):
            return True
    if figure.unit not in MINUTES:
        for level in job.cell.values.values():
            if value in level.attributes.data.values():
                return True
    return False


class WordGates:
    """Answer leak, personal data and faithful, in that order. Keep one for a run, since it indexes the tables."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self._leak, self._personal, self._faithful = AnswerLeak(taxonomy), PersonalData(taxonomy), Faithful()

    def reject(self, job: Job, words: Words) -> Rejection | None:
        """Why `words` may not be the words of `job`, if they may not."""
        speech = Speech("\n".join([words.opening, *words.follow_ups]), language_of(job.cell.values))
        case = Knowledge(job)
        figures = [figure for figure in speech.figures if not _is_own(figure, job)]
        return (
            self._leak.reject(speech, figures, case)
            or self._personal.reject(speech, case)
            or self._faithful.reject(speech, figures, case, words)
        )
