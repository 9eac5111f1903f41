name: A read overtakes the write before it
description: >-
  One reply writes a file, reads it back, and starts a reviewer on it. The write has to ask first. Run side by side, the
  other two would see the old text; here they wait, through a crash too.
rig:
  primers: [author]
  loops:
    author: {tools: [write_file, read_file], delegates: [reviewer]}
    reviewer: {tools: [read_file]}
script:
  author:
    - calls:
        - {tool: write_file, args: {path: PLAN.md, content: v2}, result: Replaced., after: 1s}
        - {tool: read_file, args: {path: PLAN.md}, result: v2, after: 1s}
        - start: {agent: reviewer, message: Review PLAN.md}
    - say: The plan is reviewed.
  reviewer: [{say: v2 is fine., after: 2s}]
steps:
  - submit: Update the plan
  - restart: true
  - check: {tool: 2, outcome: running}
  - check: {message: 2, delivery: accepted}
  - approve: author
  - settle: true
  - check: {message: 1, text: The plan is reviewed.}
