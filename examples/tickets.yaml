project: triage
goal: Count the tickets by topic, and find the urgent ones
subtasks:
  - name: triage
    goal: Label the ticket
    sources: [tickets.csv]
    each: row
    fields:
      topic:
        choices: [bug, billing, delivery, question]
        description: A complaint about shipping is delivery, even if it asks for money back
      urgent:
        type: boolean
        description: The customer cannot ride, or has lost money or goods
