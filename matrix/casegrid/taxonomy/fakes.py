"""Invented values for `{fake: KIND}`.

The lists are fixed here, not drawn from a library, so that one seed gives the same bytes in every
installation. Emails use example.com and phone numbers 555-0100 to 555-0199, which are reserved for fiction.
"""

from collections.abc import Callable
from random import Random

_FIRST = (
    "Aisha Alejandro Amara Anders Beatriz Callum Chloe Dmitri Elena Emeka Farah Felix Grace Hana Hugo Imani "
    "Ingrid Jamal Jonas Kavya Kenji Leila Lucas Marta Mateo Mei Nadia Noah Olivia Omar Priya Rafael Rosa Sami "
    "Sofia Tariq Tessa Victor Yara Zoe"
)
_LAST = (
    "Abara Almeida Bergstrom Brennan Castellano Chaudhry Delacroix Dunmore Eriksen Farrow Galvez Haddad "
    "Holloway Ishikawa Jansen Kowalczyk Larkin Lindqvist Marchetti Mbeki Nakamura Novak Okafor Pemberton "
    "Quintero Rahimi Sandoval Thackeray Underhill Varga Whitlock Yilmaz"
)
_NATURE = "Alder Aspen Birch Bramble Cedar Clover Fern Finch Hazel Heron Juniper Larch Linden Otter Rowan Wren"


def _one_of(words: str) -> Callable[[Random], str]:
    choices = words.split()
    return lambda random: random.choice(choices)


def _code(prefix: str, digits: int) -> Callable[[Random], str]:
    return lambda random: f"{prefix}{random.randrange(10 ** (digits - 1), 10**digits)}"


_first, _last, _nature = _one_of(_FIRST), _one_of(_LAST), _one_of(_NATURE)
_road = _one_of("Avenue Close Court Drive Lane Road Street Way")
_town = _one_of("brook bury dale field ford haven mouth wick")
_trade = _one_of("Consulting Design Foods Logistics Studios Supplies")
_postcode = _code("", 5)


def _street(random: Random) -> str:
    return f"{random.randrange(101, 990)} {_nature(random)} {_road(random)}"


def _city(random: Random) -> str:
    return _nature(random) + _town(random)


FAKES: dict[str, Callable[[Random], str]] = {
    "name": lambda random: f"{_first(random)} {_last(random)}",
    "first_name": _first,
    "last_name": _last,
    "company": lambda random: f"{_city(random)} {_trade(random)}",
    "email": lambda random: f"{_nature(random)}{random.randrange(1000, 10000)}@example.com".lower(),
    "phone": lambda random: f"{random.choice((202, 303, 312, 415, 617))}-555-01{random.randrange(100):02}",
    "address": lambda random: f"{_street(random)}, {_city(random)}",
    "street": _street,
    "city": _city,
    "postcode": _postcode,
    "order_number": _code("ORD-", 8),
    "tracking_number": _code("TRK", 10),
    "account_number": _code("ACC-", 8),
    "reference": _code("REF-", 8),
}
