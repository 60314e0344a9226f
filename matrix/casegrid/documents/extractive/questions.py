"""Every question that has one right answer, in the order in which to use them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from casegrid.documents.disputes import find_disputes
from casegrid.documents.document import Document, Passage, by_document, passage_at
from casegrid.documents.extractive.pairs import from_faq, from_lists
from casegrid.documents.extractive.prose import from_sentence
from casegrid.documents.extractive.values import from_label, from_section, from_table
from casegrid.documents.extractive.wording import Draft, Kind, name_of, narrowing
from casegrid.documents.quotes import fingerprint, locate, substance
from casegrid.documents.selection import in_turns, shuffled
from casegrid.documents.statements import Statement, own_sections, read_statements, with_leads
from casegrid.documents.vocabulary import stems


@dataclass(frozen=True)
class Question:
    id: str
    """From the question's words: not from the answer, the file's name or the line."""
    kind: Kind
    question: str
    answer: str
    quote: str
    passage: Passage


def extract_questions(passages: Sequence[Passage], *, seed: int = 0) -> list[Question]:
    """The files take turns, and each starts with its best and least repetitive questions, so any first N are varied.

    A question is left out if the documents answer it in two ways, or if it gives its answer away.
    """
    by_subject: dict[str, list[list[Passage]]] = defaultdict(list)
    for source, own in by_document(passages).items():
        by_subject[own[0].document.subject.name or source].append(own)
    found = shuffled([pair for files in by_subject.values() for pair in _sound(files)], seed, lambda pair: pair[0].id)
    seen: Counter[object] = Counter()
    files: dict[str, list[tuple[float, Question]]] = {passage.source: [] for passage in passages}
    for question, draft in found:
        matter = " ".join(substance(draft.matter.replace(question.passage.document.subject.name, "")))
        # Each earlier question that is much the same, in any file, or from the same passage, sets this one back.
        likenesses = {matter: 0.5, (matter[:60], draft.answer): 1, (question.passage.source, question.passage.start): 1}
        files[question.passage.source].append((100 * draft.weak + sum(seen[key] for key in likenesses), question))
        seen.update(likenesses)
    ranked = [[question for _, question in sorted(own, key=lambda pair: pair[0])] for own in files.values()]
    return list(in_turns(ranked))


def _sound(files: Sequence[Sequence[Passage]]) -> Iterator[tuple[Question, Draft]]:
    """The questions of the files on one subject."""
    statements = [list(read_statements(own[0].document)) for own in files]
    disputed: dict[str, set[tuple[int, int]]] = defaultdict(set)
    for pair in find_disputes(statement for own in statements for statement in own):
        for statement in pair:
            disputed[statement.document.source].add((statement.start, statement.end))
    rivals: dict[str, list[tuple[Question, Draft]]] = defaultdict(list)
    for own, stated in zip(files, statements, strict=True):
        document = own[0].document
        subject = document.subject.name or " ".join(substance(own[0].text[:200])[:8])
        doubted = bytearray(len(document.text))
        for start, end in disputed[document.source]:
            doubted[start:end] = b"\1" * (end - start)
        for draft in _drafts(document, stated):
            passage = passage_at(own, draft.start, draft.end)
            if passage and not any(doubted[draft.start : draft.end]):
                key = fingerprint(f"{subject} {draft.question.replace(name_of(document), '')}")
                quote = document.text[draft.start : draft.end]
                rivals[key].append((Question(key, draft.kind, draft.question, draft.answer, quote, passage), draft))
    labels = _values_by_label(statements)
    for (question, draft), *others in rivals.values():
        answers = {fingerprint(other.answer) for other, _ in [(question, draft), *others]}
        if not narrowing(question.passage.document, question.passage.headings):
            answers |= labels.get(fingerprint(draft.matter), set())
        if len(answers) == 1 and not _gives_away(draft):
            yield question, draft


def _gives_away(draft: Draft) -> bool:
    words = set() if draft.kind == "faq" or any(map(str.isdigit, draft.answer)) else set(stems(draft.answer))
    return bool(locate(draft.answer, draft.question) or (words and words <= set(stems(draft.question))))


def _values_by_label(statements: Sequence[Sequence[Statement]]) -> dict[str, set[str]]:
    """All that each label is given, whether or not it was fit to ask about."""
    values: dict[str, set[str]] = defaultdict(set)
    for statement in (statement for own in statements for statement in own):
        if statement.is_value and not statement.leads:
            values[fingerprint(statement.label)].add(fingerprint(statement.text))
    return values


def _drafts(document: Document, statements: Sequence[Statement]) -> Iterator[Draft]:
    answers = bytearray(len(document.text))
    for headings, blocks in own_sections(document):
        yield from from_section(document, headings, blocks)
        yield from from_lists(document, headings, blocks)
        for draft in from_faq(document, headings, blocks):
            yield draft
            if draft.end - draft.start < 300:  # a long answer's figures deserve questions of their own
                answers[draft.start : draft.end] = b"\1" * (draft.end - draft.start)
        if any(block.kind == "table" for block in blocks):
            for block, leads in with_leads(document.text, blocks):
                if block.kind == "table":
                    yield from from_table(document, headings, leads, block)
    for statement in statements:
        if not answers[statement.end - 1]:
            yield from from_label(statement)
            yield from from_sentence(statement)
