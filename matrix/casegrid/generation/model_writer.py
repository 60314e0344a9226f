"""One case's way through a model: write, pass the gates, read back, and rewrite with the reason if need be."""

from collections.abc import Iterator

from casegrid.errors import RequestError
from casegrid.generation.gates.keeper import DUPLICATE, Wording
from casegrid.generation.jobs import Job, Words
from casegrid.generation.prompting import Prompter
from casegrid.generation.read_back import ReadBack
from casegrid.generation.run import Run
from casegrid.matrix.dependencies import digest
from casegrid.models.questions import Inquiry

WORDINGS = 3  # of one case: the first and two rewrites


class ModelWriter:
    def __init__(self, run: Run) -> None:
        self._run, verify = run, run.options.get("verify", True)
        self.prompter = Prompter(run.taxonomy, followed=verify)
        self.reader = ReadBack(run.taxonomy, self.prompter.files) if verify else None

    def _write(self, job: Job) -> Inquiry:
        run, gates, model, feedback = self._run, self._run.gates, self._run.model_name or "", list[str]()
        for left in reversed(range(WORDINGS)):
            words: Words = yield self.prompter.question(job, model, feedback)
            truth = digest(job.annotation.ground_truth or job.cell.name())  # drafts differ even for one truth
            wording = Wording.of(truth, words.opening, words.follow_ups)
            last_resort = not left and run.would_keep_twin(job)
            rejection = gates.reject(job, words) or (DUPLICATE if gates.twin(wording) and not last_resort else None)
            if self.reader and not rejection:
                rejection = yield self.reader.question(job, words, f"{model} {left}")
            if not rejection:
                twin = gates.twin(wording)  # again, as other cases have come in meanwhile
                if not (twin and left):
                    return run.add(job, words, wording, twin)
                rejection = DUPLICATE
            gates.rejected[rejection.gate] += 1
            feedback.append(rejection.feedback + (f' Avoid: "{words.opening[:200]}"' if rejection is DUPLICATE else ""))
        assert rejection
        return run.fail(job.id, rejection)

    def _inquiry(self, job: Job) -> Inquiry:
        try:
            yield from self._write(job)
        except RequestError as error:
            self._run.fail(job.id, str(error))

    def inquiries(self) -> Iterator[Inquiry]:
        return map(self._inquiry, self._run.jobs())
