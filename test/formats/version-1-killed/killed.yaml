project: killed
goal: List the birds
synthesis: false
subtasks:
  - name: birds
    goal: List the birds
    skill: extract
    sources: [notes]
    resources: []
