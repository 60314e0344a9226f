"""One case's way through a model: write, pass the gates, read back, and rewrite with the reason if need be."""

from collections.abc import Generator, Iterator
from typing import Any

from casegrid.digests import digest
from casegrid.errors import RequestError
from casegrid.generation.briefing import briefed
from casegrid.generation.gates.keeper import DUPLICATE, Wording
from casegrid.generation.gates.rejection import Rejection
from casegrid.generation.jobs import Job, Words
from casegrid.generation.prompting import Prompter
from casegrid.generation.read_back import ReadBack
from casegrid.generation.run import Run
from casegrid.models.questions import Inquiry, Question

WORDINGS = 3  # of one case: the first and two rewrites


class ModelWriter:
    def __init__(self, run: Run) -> None:
        self._run, verify = run, run.options.get("verify", True)
        self.prompter = Prompter(run.taxonomy, followed=verify)
        self.reader = ReadBack(run.taxonomy, self.prompter.files) if verify else None
        self.dead_ends: list[str] = []
        """The questions that a later run should put afresh, since their answers led to no case."""
        self.half_done = False
        """Whether a failed request left a case with answers that are still of use."""

    def _write(self, job: Job, asked: list[str]) -> Generator[Question, Any, Rejection | None]:
        """Adds the case, or returns why its last wording was rejected. `asked` collects the questions' identities."""
        run, gates, model, feedback = self._run, self._run.gates, self._run.model_name or "", list[str]()
        told, rejection = briefed(job), None
        truth = digest(job.annotation.ground_truth or job.cell.name())  # drafts differ even for one truth

        def ask(question: Question) -> Question:
            asked.append(question.identity)
            return question

        for left in reversed(range(WORDINGS)):
            words: Words = yield ask(self.prompter.question(told, model, feedback))
            wording = Wording.of(truth, words.opening, words.follow_ups)
            last_resort = not left and run.would_keep_twin(job)
            rejection = gates.reject(told, words) or (DUPLICATE if gates.twin(wording) and not last_resort else None)
            if self.reader and not rejection:
                rejection = yield ask(self.reader.question(told, words, f"{model} {left}"))
            if not rejection:
                twin = gates.twin(wording)  # again, as other cases have come in meanwhile
                if not (twin and left):
                    run.add(job, words, wording, twin)
                    return None
                rejection = DUPLICATE
            gates.rejected[rejection.gate] += 1
            feedback.append(rejection.feedback + (f' Avoid: "{words.opening[:200]}"' if rejection is DUPLICATE else ""))
        return rejection

    def _inquiry(self, job: Job) -> Inquiry:
        asked: list[str] = []
        try:
            if rejection := (yield from self._write(job, asked)):
                self.dead_ends += asked
                self._run.fail(job.id, rejection)
        except RequestError as error:
            self.dead_ends.append(asked[-1])
            self.half_done |= len(asked) > 1
            self._run.fail(job.id, str(error))

    def inquiries(self) -> Iterator[Inquiry]:
        return map(self._inquiry, self._run.jobs(by_model=True))
