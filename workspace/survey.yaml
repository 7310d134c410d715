# `npm start` runs this plan. It needs no model: `harvest` fills each field from the pattern's group of that name.
project: survey
goal: Which licences do the installed packages have, and how many have each?
subtasks:
  - name: packages
    goal: Read each package's name, version and licence
    skill: harvest
    input: '"name": ?"(?<name>.+?)"|"version": ?"(?<version>\d.*?)"|"license": ?"(?<licence>.+?)"'
    sources: ["../node_modules/{,**/node_modules/}{*,@*/*}/package.json"]
    fields: { name: string, version: string, licence: string }
    count_by: [licence]
    resources: [] # It needs nothing to itself, so its sources are read several at a time.
