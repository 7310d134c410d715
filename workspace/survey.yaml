# `npm start` runs this plan. It needs no model: `harvest` lists the matches of a pattern.
project: survey
goal: Rank the installed npm packages by how many of the others depend on them
subtasks:
  - name: required
    goal: List what each package needs at run time
    skill: harvest
    # A "name": "range" pair that stands inside the dependencies block.
    input: '"(?<="dependencies":\s*\{[^{}]*")(?<name>[^"\s]+)":\s*"(?<note>[^"]*)"'
    sources: &manifests
      - ../node_modules/*/package.json
      - ../node_modules/@*/*/package.json
    resources: []
    acceptance:
      - min_items: 10

  - name: peer
    goal: List what each package expects its user to install
    skill: harvest
    input: '"(?<="peerDependencies":\s*\{[^{}]*")(?<name>[^"\s]+)":\s*"(?<note>[^"]*)"'
    sources: *manifests
    resources: []
    weight: 0.5

  - name: optional
    goal: List what each package can do without
    skill: harvest
    input: '"(?<="optionalDependencies":\s*\{[^{}]*")(?<name>[^"\s]+)":\s*"(?<note>[^"]*)"'
    sources: *manifests
    resources: []
    weight: 0.25

  - name: version-conflicts
    goal: Find the packages that are required in more than one major version
    command: [node, version-conflicts.mjs]
    depends_on: [required]
