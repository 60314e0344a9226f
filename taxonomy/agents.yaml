agents:
  triage: Greets the customer, finds out what they need and hands over.
  search: Finds products and answers questions on price, stock and ingredients.
  orders: Fills the cart, starts subscriptions, and places, changes and cancels orders.
  returns: Handles returns, missing goods and their refunds.
  accounts: Looks after profiles, saved addresses, loyalty points and running subscriptions.
  shipping: Tracks parcels, sets up delivery alerts, quotes for delivery and makes up for delays.
  promotions: Checks and applies coupons.

# A write that an outcome neither lists nor allows fails the case. Other calls are free.
# `items` maps product ids to quantities, and `method` is card or store_credit.
actions:
  search_catalog: {about: "Look up products with their price, stock and ingredients", writes: false}
  get_order: {about: Look up an order or a return, writes: false}
  get_account: {about: Look up the signed-in customer, writes: false}
  track_parcel: {about: Ask the carrier where a parcel is, writes: false}
  quote_shipping: {about: Price a delivery, writes: false}
  send_email: {about: "Email the customer a receipt, label or summary; changes no record", writes: false}

  add_to_cart: {about: Put `items` in the cart, writes: true}
  apply_coupon: {about: Spend the coupon `code` on the order being placed, writes: true}
  place_order: {about: "Order `items` and charge `total`; a gift also has `deliver_in_days`", writes: true}
  add_gift_note: {about: Add a card that reads `text` to a gift order, writes: true}
  start_subscription: {about: Send `items` monthly for `months` at `monthly_total`, writes: true}
  cancel_order: {about: Cancel `order_id`; the refund is a separate call, writes: true}
  add_items: {about: Add `items` to `order_id` and take `charge`, writes: true}
  change_address: {about: Send `order_id` to `street` and take `fee`, writes: true}
  update_order_contact: {about: Send the notices for `order_id` to `email`, writes: true}
  create_return: {about: Open a return for `items` of `order_id`, writes: true}
  issue_refund: {about: Pay `amount` for `order_id` by `method`, writes: true}
  ship_replacement: {about: "Send `items` of `order_id` again, by standard or signed `delivery`", writes: true}
  open_ticket: {about: Pass the matter to a person, writes: true}
  redeem_points: {about: Order `items` and pay with `points`, writes: true}
  update_profile: {about: "Set any of `email`, `last_name` and `marketing`", writes: true}
  send_password_reset: {about: Issue a link that resets the password, writes: true}
  save_address: {about: Make `street` the account's default address, writes: true}
  pause_subscription: {about: Skip the next `months` deliveries, writes: true}
  enable_alerts: {about: Turn on delivery alerts by text message, writes: true}
