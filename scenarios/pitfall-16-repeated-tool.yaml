name: A resume does not repeat a sibling's tool
description: Three calls of one reply meet a crash. The finished one stays done, and only the read runs again.
rig:
  primers: [releaser]
  loops:
    releaser: {tools: [read_file, shell], authority: {write: allow, exec: allow}}
script:
  releaser:
    - calls:
        - {tool: shell, args: {command: git tag v2.4}, result: tagged, after: 1s}
        - {tool: shell, args: {command: make publish}, result: published, after: 10s}
        - {tool: read_file, args: {path: NOTES.md}, result: Version 2.4, after: 10s}
    - say: It is tagged. I must check whether it was published.
steps:
  - submit: {message: Release 2.4, wait: false}
  - advance: 5s
  - restart: true
  - check: {tool: 3, outcome: running}
  - settle: true
  - check: {tool: 1, outcome: done}
  - check: {tool: 2, outcome: unknown}
  - check: {tool: 3, outcome: done}
