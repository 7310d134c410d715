project: grown
goal: Label the tickets, and describe the birds
subtasks:
  - name: tickets
    goal: Label each ticket
    sources: [tickets.csv]
    each: row
    batch: 2
    parallel: 1
    fields: { category: { choices: [bug, billing] } }
    budget: { tokens: 2000 }
  - { name: find, goal: List the birds, skill: harvest, input: '\w+', sources: [birds.md] }
  - name: describe
    goal: "Describe BIRD {{ bird }}"
    skill: extract
    for_each: { bird: { from: find, max: 5 } }
