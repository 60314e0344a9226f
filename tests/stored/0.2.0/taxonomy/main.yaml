facts:
  policy: {days: 45, fee: 0.10}
tables:
  catalog: {file: catalog.csv, key: sku}
agents: {triage: Hands over., returns: Pays refunds.}
levels:
  category: [returns]
  persona:
    guest: {says: [I have no account.]}
    gold: {says: [I am a Gold member.]}
  adversarial:
    none: Plain
    vague: {withholds: true, says: [I need some help.]}
    edgy: {edge: true}
scenarios:
  refund:
    category: returns
    goal: Return the {{ item.name }}
    given:
      item: {from: catalog}
      age: {min: 1, max: 90}
    let:
      amount: (item.price * (1 - policy.fee)) | round(2)
    mention: [item.name, age]
    says: ["I bought the {{ item.name }} {{ age | plural('day') }} ago."]
    outcomes:
      refunded:
        when: age <= policy.days
        should_complete: true
        actions: [{pay: {amount: "{{ amount }}"}}]
        route: [triage, returns]
      late:
        should_complete: false
        forbidden: [pay]
