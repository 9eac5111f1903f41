name: The notes are late when both reviews are slow
description: Passes under run, but explore finds the 1 run in 500 where two slow reviews hold both model slots.
rig:
  primers: [planner]
  limits: {parallel: 2}
  loops:
    planner:
      instructions: Have the release reviewed and its notes written.
      delegates: [reviewer, auditor, writer]
    reviewer:
      description: Reviews the code.
    auditor:
      description: Reviews the dependencies.
      tools: [read_file]
    writer:
      description: Writes the release notes.
script:
  planner:
    - calls:
        - start: {agent: reviewer, message: Review the code}
        - start: {agent: auditor, message: Review the dependencies}
        - start: {agent: writer, message: Write the notes, timeout: 30s}
      after: 1s..3s
      tokens: 800
    - {say: Ready to ship., after: 1s..3s, tokens: 600}
  reviewer:
    - {say: No findings., after: 6s..26s, tokens: 3000}
  auditor:
    - calls: [{tool: read_file, args: {path: go.mod}, result: module shop, after: 100ms..2s, flaky: true}]
      after: 1s..26s
      tokens: 1500
    - {say: Nothing is out of date., after: 1s..4s, tokens: 900}
  writer:
    - {say: The notes are written., after: 5s, tokens: 1200}
steps:
  - submit: Get the release ready
    expect: {response: completed}
  - check: {message: 4, to: planner/writer.1, response: completed}
