"""Formulas that have no result, which must not pass for empty cells."""

import io
import re
from zipfile import ZipFile

_NOT_CALCULATED = "#NOT-CALCULATED"
FAILED = frozenset(
    {"#CALC!", "#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#SPILL!", "#VALUE!", _NOT_CALCULATED}
)
_ERROR = re.compile(rb'(<c [^>]*)t="e"')
_NO_RESULT = re.compile(rb'<c (r="\w+")(?![^>]*t="str")[^>]*><f(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>')


def failures_as_text(workbook: bytes) -> bytes:
    """calamine reads an error, and a formula that was never calculated, as empty. Here each becomes text."""
    with ZipFile(io.BytesIO(workbook)) as book:
        marked = {}
        for name in book.namelist():
            if name.startswith("xl/worksheets/") and (b't="e"' in (sheet := book.read(name)) or b"<f" in sheet):
                text = rb'<c \1 t="str"><v>%b</v></c>' % _NOT_CALCULATED.encode()
                if (changed := _NO_RESULT.sub(text, _ERROR.sub(rb'\1t="str"', sheet))) != sheet:
                    marked[name] = changed
        if not marked:
            return workbook
        with ZipFile(copy := io.BytesIO(), "w") as target:
            for name in book.namelist():
                target.writestr(name, marked.get(name) or book.read(name))
    return copy.getvalue()
