suites:
  # 20 scenarios x 5 complexities x 2 personas x 2 conditions = 400.
  # These two personas cover both tiers and both shipping zones, so every outcome is within reach.
  default:
    only:
      persona: [premium_tier, international]
      adversarial: [none, vague_request]

  # 20 x 5 x 4 x 5 = 2,000.
  full: {}

  # 3 products x 3 problems x 3 ages = 27, of which 9 are past the return window.
  returns:
    only:
      scenario: [return_faulty]
      complexity: [simple_single_item]
      persona: [repeat_customer]
      adversarial: [none]
    cross:
      item: [AW-101, AW-201, AW-504]
      problem: [damaged, melted, wrong item]
      days_ago: [5, 15, 35]
