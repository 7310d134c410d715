# It needs no model. Which packages there are to examine is known only once `find` has run.
project: install-scripts
goal: Examine the installed npm packages that run code when they are installed
subtasks:
  - name: find
    goal: List the packages that have an install script
    skill: harvest
    input: '"node_modules/(?<name>[^"]+)": \{\s*"version": "(?<note>[^"]+)"[^{}]*"hasInstallScript": true'
    sources: [../node_modules/.package-lock.json]

  - name: examine
    goal: Say what the install scripts of {{ package }} {{ package.note }} do
    for_each: { package: { from: find, max: 20 } }
    command: [node, examine-package.mjs, "{{ package }}"]
    fields: { stage: string, script: string, lines: integer, downloads: boolean, starts_programs: boolean }
    records: many
    resources: []
