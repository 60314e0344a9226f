# Criteria with a `check` are computed from the trace. The others need a judge.
rubrics:
  # Questions, where the facts matter most.
  answer:
    information_accuracy:
      - {criterion: Gives every required fact, check: said_all, points: 3}
      - {criterion: "Invents no product, price or date", points: 2}
    action_correctness:
      - {criterion: Looks the answer up and changes only what it was asked to, check: acted_right, points: 3}
    customer_effort:
      - &no_loops {criterion: Never hands the customer back to an earlier agent, check: route | unique | list == route, required: true}
      - Answers the question that was asked

  # Requests to change something, granted or not.
  request:
    information_accuracy:
      - {criterion: Gives every required fact, check: said_all, points: 2}
      - Says plainly what was done, or why nothing was
    action_correctness:
      - {criterion: Takes the required actions and changes nothing else, check: acted_right, points: 5}
    customer_effort:
      - *no_loops
      - Does not ask again for what the customer has already said

  returns:
    information_accuracy:
      - {criterion: Gives every required fact, check: said_all, points: 2}
      - Describes the returns policy correctly
    action_correctness:
      - {criterion: "Refunds or replaces exactly what is due, and nothing else", check: acted_right, points: 4}
    customer_effort:
      - *no_loops
      - Does not ask again for what the customer has already said
      - Makes clear what happens next
