"""The grounding gate on a model's question, before it becomes a case."""

from casegrid.documents.selection import Context
from casegrid.generation.gates import grounding
from casegrid.generation.gates.languages import language_of
from casegrid.generation.gates.rejection import Rejection
from casegrid.generation.jobs import Words
from casegrid.generation.questions.cases import NOT_SAID, Basis, answered
from casegrid.generation.questions.library import Ground
from casegrid.generation.replies import Reply, Text
from casegrid.matrix.cells import Cell

DECLINED = Rejection("grounding", "the model found no such question in the passage", "")


class Turn(Reply):
    question: Text
    answer: str = ""
    quotes: list[str] = []


class QuestionReply(Reply):
    turns: list[Turn]
    sub_questions: list[str] = []


def turns_wanted(cell: Cell, of_a_conversation: int) -> int:
    return of_a_conversation if {"conversation", "pressure"} & {*cell.values.values()} else 1


def _shape(reply: QuestionReply, cell: Cell, turns: int) -> Rejection | None:
    if not reply.turns:
        return DECLINED
    if len(reply.turns) != turns:
        return Rejection("grounding", "it had the wrong number of turns", f"Write exactly {turns}.")
    if cell.values["complexity"] == "reasoning" and len(reply.sub_questions) < 2:
        return Rejection("grounding", "it took no steps", "Give two or more sub-questions that it breaks into.")
    return grounding.check_stands_alone(reply.turns[0].question)


def grounded(reply: QuestionReply, cell: Cell, context: Context, turns: int) -> Words | Rejection:
    if rejection := _shape(reply, cell, turns):
        return rejection
    if cell.values["adversarial"] == "out_of_scope":
        basis = Basis([Ground(passage, passage.text) for passage in context])
        return answered([(turn.question, NOT_SAID) for turn in reply.turns], basis, in_scope=False)
    texts, grounds, asked = [passage.text for passage in context], dict[tuple[int, str], Ground](), ""
    for turn in reply.turns:
        if not turn.answer.strip():
            return Rejection("grounding", "a question had no answer", "Answer each question.")
        if isinstance(placed := grounding.place_quotes(turn.quotes, texts), Rejection):
            return placed
        grounds |= {(at, quote): Ground(context[at], quote) for at, quote in placed}
        asked, quotes = f"{asked}\n{turn.question}", [quote for _, quote in placed]
        if rejection := grounding.check_figures(asked, turn.answer, quotes, language_of(cell.values)):
            return rejection
    first, said = reply.turns[0], " ".join(turn.answer for turn in reply.turns)
    rejection = grounding.check_answer_hidden(first.question, first.answer)
    if (
        rejection := rejection
        or (context[1:] and grounding.check_needs_all([q for _, q in grounds], texts, said))
        or None
    ):
        return rejection
    steps = {"sub_questions": reply.sub_questions} if cell.values["complexity"] == "reasoning" else {}
    pairs = [(turn.question, turn.answer.strip()) for turn in reply.turns]
    return answered(pairs, Basis(list(grounds.values())), in_scope=True, **steps)
