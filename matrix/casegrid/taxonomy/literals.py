"""Text in an outcome or a setup that reads like an expression whose braces were forgotten."""

import re
from typing import Any

from casegrid.errors import Place
from casegrid.taxonomy.expressions.expression import Expression, RuleError
from casegrid.taxonomy.expressions.values import Record, Table
from casegrid.taxonomy.symbols import AnyOf, Symbols, keys_of

_START = re.compile(r"[-($]*([^\W\d]\w*)")
_SINGLE_BRACES = re.compile(r"(?<!\{)\{ ?([^\W\d][\w.]*) ?\}(?!\})")
_OPERATOR = re.compile(r"[.\[*|+]| [-/~] | if .* else ")


def _is_a_value(name: str, key: Any, symbols: Symbols) -> bool:
    """A table, a group of facts or a level seldom stands alone, so its name is more likely just a word."""
    symbol = symbols[name]
    if isinstance(symbol, AnyOf) and symbol.is_level:
        return bool(name == key)
    return not isinstance(symbol, Record | Table)


def forgotten_braces(text: str, key: Any, symbols: Symbols, *, among_words: bool = False) -> str | None:
    """A warning's message, if `text` was probably meant to be worked out. `key` is what it is the value of."""
    for name in _SINGLE_BRACES.findall(text):
        if name.split(".")[0] in symbols and "{%" not in text and "{{" not in text:
            return f"{{{name}}} is plain text. For its value, write {{{{ {name} }}}}."
    start = _START.match(text)
    if "{" in text or not start or start[1] not in symbols:
        return None
    source = text.removeprefix("$")
    if source == start[1]:
        if among_words or not _is_a_value(source, key, symbols):
            return None
    elif not _OPERATOR.search(source) or not _resolves(source, symbols):
        return None
    advice = f" If the text is meant, write \"{{{{ '{text}' }}}}\"." if "'" not in text else ""
    return f"this is the text '{text}'. For its value, write \"{{{{ {source} }}}}\".{advice}"


def _resolves(source: str, symbols: Symbols) -> bool:
    try:
        paths = Expression.parse(source, Place("")).references.paths
    except RuleError:
        return False
    return all(name in symbols and (not keys or keys[0] in (keys_of(symbols[name]) or keys)) for name, *keys in paths)
