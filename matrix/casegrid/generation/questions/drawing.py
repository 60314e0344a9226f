"""Hands out passages and ready-made questions, so that no two cases get the same while others are left."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import count

from casegrid.documents import selection
from casegrid.documents.document import Passage
from casegrid.documents.extractive.questions import Question
from casegrid.documents.quotes import fingerprint
from casegrid.documents.selection import Context, Strategy, askable, in_turns
from casegrid.generation.questions.library import Ground, Library
from casegrid.generation.questions.planning import needs_two
from casegrid.matrix.cells import Cell


def _strategy(name: str | None) -> Strategy:
    if name == "clusters":
        from casegrid.models.embedding import embed

        return selection.Clusters(embed)
    return selection.InOrder() if name == "in_order" else selection.Sample()


def _spot(ground: Ground) -> tuple[str, int, str]:
    return ground.passage.source, ground.passage.start, fingerprint(ground.quote)


class Drawer:
    """`select` names the strategy for questions on one passage, or is one."""

    def __init__(self, library: Library, select: Strategy | str | None, seed: int) -> None:
        self._library, self._select, self._seed = library, select, seed
        self.uses = Counter[tuple[str, int]]()
        """By source and start. Passages are not hashed, which would read their whole document."""
        self._asked: set[object] = set()
        self._streams: dict[str, Iterator[Context]] = {}

    def note(self, grounds: Iterable[Ground], question: str | None = None) -> None:
        """Takes account of a case that is stored, or about to be."""
        grounds = list(grounds)
        self.uses.update({(ground.passage.source, ground.passage.start) for ground in grounds})
        self._asked.update([question, *map(_spot, grounds)])

    def _selected(self, kind: str) -> list[Context]:
        own = _strategy(self._select) if isinstance(self._select, str | None) else self._select
        strategies: dict[str, Strategy] = {
            "contradiction": selection.Contradictions(),
            "multi_context": selection.Related(),
        }
        return list(strategies.get(kind, own).select(askable(self._library.passages), self._seed))

    def _rounds(self, kind: str) -> Iterator[Context]:
        contexts = self._selected(kind)
        for most in count(1) if contexts else ():
            yield from (each for each in contexts if self.uses[each[0].source, each[0].start] < most)

    def context(self, cell: Cell) -> Context | str:
        """The passages for a model to ask about, or why there are none."""
        kind = needs_two(cell)
        if kind not in self._streams:
            self._streams[kind] = self._rounds(kind)
        if not (context := next(self._streams[kind], None)):
            lack = {"contradiction": "seem to disagree", "multi_context": "are related"}.get(kind)
            return f"no two passages {lack}" if lack else "no passage is fit to ask about"
        self.note(Ground(passage, "") for passage in context)
        return context

    @cached_property
    def _by_passage(self) -> dict[tuple[str, int], list[Question]]:
        found = defaultdict(list)
        for question in self._library.questions:
            found[question.passage.source, question.passage.start].append(question)
        return found

    def questions_on(self, passage: Passage) -> list[Question]:
        return self._by_passage.get((passage.source, passage.start), [])

    @cached_property
    def _questions(self) -> Iterator[Question]:
        if self._select is None:
            return iter(self._library.questions)
        return in_turns(self.questions_on(context[0]) for context in self._selected(""))

    def question(self, on: Passage | None = None) -> Question | None:
        """One that needs no model and that no case asks, on any passage or on this one."""
        for question in self._questions if on is None else self.questions_on(on):
            ground = Ground(question.passage, question.quote)
            if question.id not in self._asked and (on is None or _spot(ground) not in self._asked):
                self.note([ground], question.id)
                return question
        return None
