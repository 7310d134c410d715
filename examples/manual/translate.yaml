project: manual
goal: Translate the manual
aggregate: none
subtasks:
  - name: translate
    for_each: { lang: [ja, de, fr] }
    goal: Translate the manual into {{ lang }}
    skill: translate
    input: The language whose code is {{ lang }}. Leave product names as they are.
    sources: docs/**/*.md
    write_to: "i18n/{{ lang }}/{{ source.relpath }}"
    resources: []
