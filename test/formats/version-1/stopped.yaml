project: stopped
goal: List the animals
subtasks:
  - { name: paused, goal: Count a bird, skill: count, resources: [] }
  - { name: blocked, goal: List the animals, skill: extract, sources: [notes/wren.md, notes/stoat.md], resources: [] }
  - { name: after, goal: Pass on what was found, skill: extract, depends_on: [paused, blocked] }
