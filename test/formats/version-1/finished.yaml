project: finished
goal: 列出河边的动物
subtasks:
  - { name: 河边, goal: 列出动物, skill: extract, sources: [notes/heron.md, notes/otter.md] }
