"""The text of a web page, with its headings, lists, tables and code."""

from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from casegrid.documents.document import Document
from casegrid.documents.markdown import one_line, table, table_header
from casegrid.taxonomy.files import decode

_FURNITURE = (
    "script, style, noscript, template, svg, nav, button, select, iframe, del, s, body > footer, [hidden], "
    "[aria-hidden=true], [role=navigation], [role=contentinfo], [style*='display:none'], [style*='display: none'], "
    ".headerlink"
)
_BLOCKS = frozenset(
    "p div section article main header footer aside blockquote ul ol li dl dt dd details summary figure "  # noqa: SIM905
    "figcaption form address hr table thead tbody tr td th pre h1 h2 h3 h4 h5 h6".split()
)


def read(data: bytes, source: str) -> Document:
    page = LexborHTMLParser(data, encoding=True)
    title = page.css_first("head > title")
    for node in reversed(page.css(_FURNITURE)):
        node.decompose()
    for node in page.css("br"):
        node.replace_with("\u2028")
    body = page.css_first("main, [role=main]") or page.body
    try:
        text = "".join(_render(body, 0)) if body else ""
    except RecursionError:
        raise ValueError("this page's elements are nested too deeply. Save it as text.") from None
    text = "\n".join(_tidy(line) for line in text.split("\n"))
    if "\ufffd" in text and "\ufffd".encode() not in data:
        decode(data, source)  # refuses a page that was saved again in another encoding than it declares
    return Document(source, text.strip(), one_line(title.text()) if title else "", converted=True)


def _tidy(line: str) -> str:
    return "\n".join(part.strip() for part in line.split("\u2028")) if "\u2028" in line else line.rstrip()


def _render(parent: LexborNode, depth: int) -> Iterator[str]:
    """Each block of `parent`, with an empty line after it."""
    run = ""
    for node in parent.iter(include_text=True):
        if node.tag in _BLOCKS or (node.is_element_node and node.css_first("p, div, li, table, h1, h2, h3")):
            yield _paragraph(run)
            yield _block(node, depth)
            run = ""
        elif not node.is_comment_node:
            run += node.text()
    yield _paragraph(run)


def _paragraph(run: str) -> str:
    return "\u2028".join(map(one_line, run.split("\u2028"))) + "\n\n" if run.strip() else ""


def _block(node: LexborNode, depth: int) -> str:
    match node.tag:
        case "h1" | "h2" | "h3" | "h4" | "h5" | "h6" as tag:
            return f"{'#' * int(tag[1])} {one_line(node.text())}\n\n" if node.text().strip() else ""
        case "pre":
            return f"````\n{node.text().strip(chr(10))}\n````\n\n"
        case "li":
            return f"{'  ' * depth}- {''.join(_render(node, depth + 1)).lstrip()}" if node.text().strip() else ""
        case "dt" if node.parent and node.parent.css_first("dd") and not node.text().strip().endswith("?"):
            return f"{one_line(node.text()).rstrip(':')}: "
        case "table" if node.css_first("tr") and not node.css_first("td table, h1, h2, h3"):  # else it is a layout
            rows = _rows(node)
            return table(table_header(rows[0], len(node.css("tr")[0].css("th")) > 1) + rows) + "\n\n"
    return "".join(_render(node, depth))


def _rows(node: LexborNode) -> list[list[str]]:
    """The cells, with each merged one repeated, so that every value stays under its header."""
    rows = node.css("tr")
    grid: list[dict[int, str]] = [{} for _ in rows]
    for at, row in enumerate(rows):
        column = 0
        for cell in row.css("th, td"):
            while column in grid[at]:
                column += 1
            spans = (cell.attributes.get(name) or "" for name in ("rowspan", "colspan"))
            down, across = (min(int(span), 100) or 1 if span.isdecimal() else 1 for span in spans)
            for below in grid[at : at + down]:
                below.update(dict.fromkeys(range(column, column + across), "".join(_render(cell, 0))))
    return [[row.get(column, "") for column in range(max(row, default=0) + 1)] for row in grid]
