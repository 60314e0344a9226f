"""One customer's records and the catalog, in an SQLite database that lasts for one conversation."""

import csv
import json
import sqlite3
from collections.abc import Mapping
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

_CATALOG = Path(__file__).parents[2] / "taxonomy" / "catalog.csv"
_TABLES = """
CREATE TABLE products (
    id TEXT PRIMARY KEY, name TEXT, category TEXT, price TEXT, stock INTEGER, grams INTEGER,
    vegan INTEGER, nut_free INTEGER, gluten_free INTEGER, alcohol INTEGER
);
CREATE TABLE records (kind TEXT PRIMARY KEY, fields TEXT);
"""


class Product(NamedTuple):
    id: str
    name: str
    category: str
    price: Decimal
    stock: int
    grams: int
    vegan: bool
    nut_free: bool
    gluten_free: bool
    alcohol: bool


@cache
def _empty_shop() -> bytes:
    flags = {"true": 1, "false": 0}
    with _CATALOG.open(encoding="utf-8", newline="") as file:
        rows = [[flags.get(row[name], row[name]) for name in Product._fields] for row in csv.DictReader(file)]
    database = sqlite3.connect(":memory:")
    database.executescript(_TABLES)
    with database:
        database.executemany("INSERT INTO products VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
    image = database.serialize()
    database.close()
    return image


class Backend:
    def __init__(self, setup: Mapping[str, Any]) -> None:
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.deserialize(_empty_shop())
        for kind, fields in setup.items():
            self.put(kind, fields)

    def __del__(self) -> None:
        self._database.close()

    def products(self, column: str, values: list[str]) -> list[Product]:
        """Those whose `column` has one of `values`, the cheapest first."""
        query = f"SELECT * FROM products WHERE {column} IN (SELECT value FROM json_each(?)) ORDER BY price + 0"
        rows = self._database.execute(query, [json.dumps(values)])
        return [Product(id, name, category, Decimal(price), *rest) for id, name, category, price, *rest in rows]

    def get(self, kind: str) -> Any:
        row = self._database.execute("SELECT fields FROM records WHERE kind = ?", [kind]).fetchone()
        return json.loads(row[0], parse_float=Decimal) if row else {}

    def put(self, kind: str, fields: Any) -> None:
        self._database.execute("REPLACE INTO records VALUES (?, ?)", [kind, json.dumps(fields, default=float)])

    def update(self, kind: str, **changes: Any) -> None:
        self.put(kind, self.get(kind) | changes)

    def state(self) -> dict[str, Any]:
        return {kind: json.loads(fields) for kind, fields in self._database.execute("SELECT * FROM records")}
