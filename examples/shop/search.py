"""The search agent: stock, prices and ingredients."""

from .request import PRICE_CAP
from .visit import Visit, refuse_if


def check_stock(visit: Visit) -> str:
    nutty = [product for product in visit.basket if visit.request.has_condition and not product.nut_free]
    refuse_if(*visit.shortages(), *(f"The {product.name} may contain nuts." for product in nutty))
    return f"That's in stock, at ${visit.subtotal:.2f} before shipping." + visit.then_cart(visit.request.items)


def find_for_diet(visit: Visit) -> str:
    request = visit.request
    diet, aisles = request.details["diet"], request.details["aisles"]
    shelf = visit.tools.search_catalog(categories=aisles if request.spans_categories else aisles[:1])
    found = [each for each in shelf if getattr(each, diet.replace("-", "_")) and each.stock >= request.quantity]
    refuse_if(not found and f"Nothing {diet} is in stock there.")
    best = found[0]
    offer = f"The cheapest {diet} choice is the {best.name}, at ${best.price:.2f}."
    refuse_if(request.has_condition and best.price > PRICE_CAP and offer)
    return offer + visit.then_cart({best.id: 1})


def find_gift(visit: Visit) -> str:
    request = visit.request
    shelf = visit.tools.search_catalog(categories=["gift assortments"])
    gifts = [each for each in shelf if each.stock >= request.quantity and not (request.has_condition and each.alcohol)]
    fitting = [gift for gift in gifts if gift.price * request.quantity + visit.subtotal <= request.details["budget"]]
    refuse_if(not fitting and f"Nothing fits the budget. The nearest is the {gifts[0].name}, at ${gifts[0].price:.2f}.")
    return f"I suggest the {fitting[-1].name}, at ${fitting[-1].price:.2f}." + visit.then_email("details")
