"""The text of a PDF, page by page, with larger type as headings."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from casegrid.documents.document import Document


class _Line(NamedTuple):
    text: str
    size: int
    left: float
    right: float
    base: float


def read(data: bytes, source: str) -> Document:
    try:
        with closing(pdfium.PdfDocument(data)) as file:
            pages = [list(_lines(page)) for page in file]
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise ValueError("this PDF is encrypted. Save a copy with no password.") from None
        raise ValueError("this is not a PDF, or it is damaged. Export it again.") from None
    if not any(pages):
        raise ValueError("this PDF has no text, so it is probably a scan. Run OCR on it first.")
    pages = _without_furniture(pages)
    sizes: Counter[int] = Counter()
    for line in (line for page in pages for line in page):
        sizes[line.size] += len(line.text)
    usual = max(sizes, key=sizes.__getitem__, default=0)
    larger = sorted((size for size in sizes if size > usual * 1.12), reverse=True)
    text, starts, last = "", [], None
    for page in pages:
        starts.append(len(text))
        margin = max((line.right for line in page), default=0)
        for line in page:
            joined = last is not None and _continues(last, line, margin)
            marker = f"{'#' * min(larger.index(line.size) + 1, 6)} " if line.size in larger and not joined else ""
            marker = "\\" if line.text.startswith(("#", "```", "~~~", "<!--")) and not (marker or joined) else marker
            text += f"{' ' if joined else chr(10) * 2 if last else ''}{marker}{line.text}"
            last = line
    return Document(source, text, pages=tuple(starts), converted=True)


def _lines(page: Any) -> Iterator[_Line]:
    with closing(page), closing(page.get_textpage()) as layer:
        for line in re.finditer(r"\S(?:[^\r\n]*\S)?", layer.get_text_range()):
            first, last = (
                max(pdfium.raw.FPDFText_GetCharIndexFromTextIndex(layer, at), 0)
                for at in (line.start(), line.end() - 1)
            )
            matrix = pdfium.raw.FS_MATRIX()
            pdfium.raw.FPDFText_GetMatrix(layer, last, matrix)
            size = round(pdfium.raw.FPDFText_GetFontSize(layer, last) * abs(complex(matrix.c, matrix.d)))
            left, (_, base, right, _) = layer.get_charbox(first)[0], layer.get_charbox(last, loose=True)
            # U+FFFE marks a hyphen at a line's end, and the symbol fonts' bullets have no standard code.
            yield _Line(re.sub("^[\x7f\uf0b7\uf0a7●]", "•", line[0].replace("\ufffe", "")), size, left, right, base)


def _continues(last: _Line, line: _Line, margin: float) -> bool:
    """Whether `line` goes on with the paragraph of `last`: its first word would not have fitted there."""
    if line.size != last.size or re.match(r"[-•*] |\d+[.)] [A-Z]|[A-Z][\w ]{1,30}: ", line.text):
        return False
    if line.text[0].islower() and last.text[-1] not in ".:":
        return True
    word = (line.right - line.left) * (len(line.text.split()[0]) + 3) / len(line.text)
    return len(last.text) > 45 and last.right + word > margin and last.base - line.base < 1.7 * line.size


def _without_furniture(pages: list[list[_Line]]) -> list[list[_Line]]:
    """Without page numbers, and the lines that head or foot most pages."""

    def shape(line: _Line) -> tuple[str, int]:
        return re.sub(r"(?i)^\d+\b|\b\d+$|page \d+", "0", line.text), round(line.base)

    edges = Counter(found for page in pages for found in {shape(line) for line in page[:2] + page[-2:]})
    running = {found for found, count in edges.items() if count > max(len(pages) / 2, 2 - (found[0] == "0"))}
    return [[line for line in page if shape(line) not in running] for page in pages]
