"""Files as editors and spreadsheets save them."""

import unicodedata
from decimal import Decimal

import pytest

from casegrid.taxonomy.columns import type_column
from casegrid.taxonomy.files import clean_text
from support.projects import generated

TAXONOMY = """\
tables: {menu: {file: café/menú.csv, key: name}}
levels: {persona: [guest]}
scenarios:
  s:
    given: {dish: {from: menu}}
    mention: [dish.name]
    says: [Hello.]
    outcomes:
      found: {when: 'dish.name == "Crème brûlée" and dish.price == 18.5', should_complete: true}
"""


def decomposed(text):
    return unicodedata.normalize("NFD", text)


@pytest.mark.parametrize("saved", [str, decomposed])
def test_text_equals_its_clean_form(project, saved):
    files = {decomposed("taxonomy/café/menú.csv"): decomposed("name,price\nCrème\u00a0brûlée\u200b,1.85E+01\n")}
    [case] = generated(project(saved(TAXONOMY), files))
    assert case["given"]["dish"] == {"name": "Crème brûlée", "price": 18.5}


def test_cleaning_keeps_what_has_a_meaning():
    text = "m² ½ \u0645\u06cc\u200c\u0631\u0648\u0645"  # Persian spelling needs the non-joiner
    assert clean_text(text) == text


@pytest.mark.parametrize(
    ("cells", "delimiter", "values"),
    [
        (["1.85E+01", "20", ""], ",", [Decimal("18.5"), 20, None]),
        (["1E+05", "-2.5e-03"], ",", [100_000, Decimal("-0.0025")]),
        (["1,85E+01", "2,5"], ";", [Decimal("18.5"), Decimal("2.5")]),
        (["1E5", "2"], ",", ["1E5", "2"]),
        (["12E-10", "2"], ",", ["12E-10", "2"]),
        (["4.11111E+15", "2"], ",", ["4.11111E+15", "2"]),
    ],
)
def test_excels_exponent_form_is_a_number_and_a_code_is_not(cells, delimiter, values):
    assert type_column(cells, delimiter) == values
