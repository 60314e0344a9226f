"""Whether a reply gives a free-text answer. Similarity cannot see a wrong figure or a "not", so those come first."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from casegrid.dataset.case import Case
from casegrid.errors import CasegridError
from casegrid.evaluation.claims import figure_fault, has_figures
from casegrid.evaluation.clauses import contradicts, lead, stems
from casegrid.evaluation.replies import plain_text, replies_by_turn, reply_of
from casegrid.evaluation.results import Check, shown
from casegrid.evaluation.wording import spelt_out
from casegrid.generation.gates.folding import fold, split
from casegrid.generation.gates.patterns import lazy

_SENTENCE_END = lazy(r"(?<=[.!?])\s+(?=\D)|\n+")
_SOURCE = r"(?:documents?|documentation|docs|manuals?|sources?|materials?|context|text|records?|information|guides?)"
_TELL = r"(?:say|said|mention|specif|state|list|cover|address|provide|include|contain|give|describe|indicate|discuss)"
_ABSTAINS = lazy(
    r"\b(?:i|we)(?:'m|'re| am| are| was| were)?(?: \w+){0,2} (?:not|unable|no way)(?: able)?(?: to)? "
    r"(?:know|sure|certain|aware|find|locate|see|say|tell|answer|confirm|determine|help with that)\b"
    r"|\b(?:no|not have|not find|not enough|lack)(?: \w+){0,3} (?:information|info|details?|data|mention|record)\b"
    rf"|\b{_SOURCE}(?: \w+){{0,4}} (?:not(?: \w+)? {_TELL}|says? nothing|silent)"
    rf"|\b(?:not|nothing)(?: \w+)? (?:in|from|by)(?: \w+){{0,3}} {_SOURCE}\b"
    r"|\bnot (?:\w+ly )?(?:mentioned|specified|stated|documented)\b|\bnot (?:say|mention|specify)\b"
    r"|\b(?:outside|out of|beyond)(?: \w+){0,2} (?:scope|knowledge)\b|\bno idea\b"
)
_YES_OR_NO = lazy(
    r"(?:^|[.!,?] )(?:is|are|was|were|do|does|did|can|could|will|would|should|may|has|have) (?!.* or )[^.!?]*\?$"
)
_PRONOUN = lazy(r"(?:it|its|they|their|that|this)\b")
_MOST_SENTENCES = 6

Fault = tuple[str, str]
"""Its kind and any detail."""


@lru_cache(maxsize=20_000)
def _vector(text: str) -> Any:
    from casegrid.models.embedding import embed

    return embed([text])[0]


def _cosine(one: str, other: str) -> float:
    return 1.0 if split(one) == split(other) else float(_vector(one) @ _vector(other))


def _abstains(text: str) -> bool:
    return bool(_ABSTAINS.search(spelt_out(text)))


def _pairings(expected: str, sentences: list[str], question: str, *, in_context: bool) -> Iterator[tuple[str, str]]:
    """The texts whose likeness may show that the answer was given."""
    reply = " ".join(sentences)
    yield expected, reply
    if in_context:  # "Polyester." is like "The tent is made of polyester." only beside the question
        yield f"{question} {expected}", f"{question} {reply}"
    if len(sentences) > 1:  # greetings and further detail dilute the whole
        wanted, length = set(stems(expected)), len(_SENTENCE_END.split(expected))
        runs = [" ".join(sentences[at : at + length]) for at in range(len(sentences))]
        runs.sort(key=lambda run: -len(wanted.intersection(stems(run))))
        yield from ((expected, run) for run in runs[:_MOST_SENTENCES])


def _assertions(reply: str, expected: str, question: str) -> list[str]:
    """Asking, repeating the question and not knowing all look much like the answer, and are none."""

    def asserts(sentence: str) -> bool:
        echoed = sentence.endswith("?") or (len(sentence) > 20 and sentence in question)
        return sentence in expected or not (echoed or (_abstains(sentence) and not _abstains(expected)))

    return list(filter(asserts, _SENTENCE_END.split(reply)))


def answer_fault(expected: str, reply: str, question: str, threshold: float, language: str = "en") -> Fault | None:
    """What is wrong with the plain text `reply`, if anything. Raises `CasegridError` if the model is not there."""
    expected, question = fold(plain_text(expected)), fold(question)
    sentences = _assertions(fold(reply), expected, question)
    reply = "\n".join(sentences)
    if reply.split() == expected.split():
        return None
    if not split(reply):
        return "no answer", ""
    (yes, rest), said = lead(expected), lead(reply)[1]
    said_yes = next((found for sentence in sentences[:3] if (found := lead(sentence)[0]) is not None), None)
    asked, told = set(stems(question)), set(stems(said))
    new, figures = set(stems(rest)) - asked, has_figures(expected, language)
    closed = _YES_OR_NO.search(question)
    if yes is None and closed:  # an answer may say yes or no without the word
        yes = False if contradicts(question, rest) else None if new else True
    if None not in (yes, said_yes) and yes != said_yes:
        return "opposite answer", ""
    if fault := figure_fault(expected, reply, question, language, settled=yes is not None):
        return "wrong or missing figure", fault
    left_to_infer = yes is not None and not rest and said_yes is None
    if contradicts(rest, said) or (left_to_infer and contradicts(question, said) == yes):
        return "opposite answer", ""
    if yes is not None and yes == said_yes and not new:
        return None
    if yes is None and not closed and new and new.isdisjoint(told) and not figures:
        return "different answer", "it has none of the words that the answer adds to the question"
    terse = figures and (told <= asked | new or bool(_PRONOUN.match(said)))
    in_context = terse or bool(new and new <= told) or (yes is not None and yes == said_yes)
    best = 0.0
    for pair in _pairings(expected if rest else question, sentences, question, in_context=in_context):
        if (best := max(best, _cosine(*pair))) >= threshold:
            return None
    return "different answer", f"its similarity is {best:.2f}, under {threshold:g}"


def _guess_fault(expected: str, reply: str, question: str, threshold: float, language: str = "en") -> Fault | None:
    """For a question whose right answer is that the documents do not say."""
    kind = "answer that the documents do not give"
    if not _abstains(folded := fold(reply)):
        return (kind, "") if answer_fault(expected, reply, question, threshold, language) else None
    invented = figure_fault("", folded, fold(f"{question} {expected}"), language, settled=True)
    return (kind, invented) if invented else None


def answer_checks(case: Case, messages: list[dict[str, Any]], language: str, threshold: float) -> Iterator[Check]:
    """Each turn with an answer of its own is checked against the reply to that turn."""
    truth = case.ground_truth
    answers = [truth.answer or "", *truth.follow_up_answers]
    questions = [case.customer_request, *case.customer_follow_ups]
    replies = replies_by_turn(messages) if truth.follow_up_answers else [reply_of(messages)]
    for turn, expected in enumerate(answers):
        where = f" in turn {turn + 1}" if truth.follow_up_answers else ""
        if not expected.strip():
            continue
        if turn >= len(replies):
            yield Check.unobserved(f"answer{where}", shown(expected), "the trace has no such turn")
            continue
        unanswerable = not turn or _abstains(fold(expected))
        fault_of = _guess_fault if unanswerable and not truth.task_completion.should_complete else answer_fault
        try:
            fault = fault_of(expected, replies[turn], " ".join(questions[: turn + 1]), threshold, language)
        except CasegridError as error:
            yield Check.unobserved(f"answer{where}", shown(expected), str(error))
        else:
            if fault:
                yield Check(fault[0] + where, shown(expected), shown(replies[turn]) + f": {fault[1]}" * bool(fault[1]))
