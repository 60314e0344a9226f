"""The text of a Word file, with its headings, lists and tables."""

import re
from io import BytesIO
from zipfile import BadZipFile, ZipFile

import docx
from docx.table import Table
from docx.text.paragraph import Paragraph

from casegrid.documents.document import Document
from casegrid.documents.markdown import one_line, table, table_header

_UNPACKED_BYTES = 500_000_000
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_SHOWN = ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::w:txbxContent or w:rPr/w:vanish)]"


def read(data: bytes, source: str) -> Document:
    if data.startswith(_COMPOUND_FILE):
        raise ValueError("this Word file is encrypted, or in the old format. Save it as .docx with no password.")
    try:
        if sum(part.file_size for part in ZipFile(BytesIO(data)).infolist()) > _UNPACKED_BYTES:
            raise ValueError(f"unpacked, this file is past the limit of {_UNPACKED_BYTES:,} bytes.")
        file = docx.Document(BytesIO(data))
    except (BadZipFile, KeyError, SyntaxError):
        raise ValueError("this is not a Word file, or it is damaged. Save it again as .docx.") from None
    styles = {style.style_id: style.name or "" for style in file.styles}
    blocks = [
        _table(part) if isinstance(part, Table) else _paragraph(part, styles.get(part._p.style or "", ""))
        for element in file.element.xpath("w:body//*[self::w:p or self::w:tbl][not(ancestor::w:tbl or ancestor::w:p)]")
        for part in [Table(element, file) if element.tag.endswith("}tbl") else Paragraph(element, file)]
    ]
    return Document(source, "\n\n".join(filter(None, blocks)), converted=True)


def _text(paragraph: Paragraph) -> str:
    """With tracked changes accepted; python-docx's own `text` leaves out the insertions."""
    return "".join(run.text for run in paragraph._p.xpath(_SHOWN)).strip()


def _paragraph(paragraph: Paragraph, style: str) -> str:
    text = _text(paragraph)
    if not text or style.lower().startswith("toc"):
        return ""
    if heading := re.fullmatch(r"Title|Heading (\d)", style):
        return f"{'#' * min(int(heading[1] or 0) + 1, 6)} {one_line(text)}"
    levels = paragraph._p.xpath("w:pPr/w:numPr/w:ilvl/@w:val")
    return f"{'  ' * int(levels[0] if levels else 0)}- {text}" if levels or style.startswith("List") else text


def _table(part: Table) -> str:
    rows = [
        [""] * row.grid_cols_before + [" ".join(map(_text, cell.paragraphs)) for cell in row.cells] for row in part.rows
    ]
    marked = bool(part._tbl.xpath("w:tr[1]/w:trPr/w:tblHeader | w:tr[1]/w:tc[2]//w:b"))
    return table(table_header(rows[0], marked) + rows) if rows else ""
