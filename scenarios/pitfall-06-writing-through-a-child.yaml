name: A read-only planner cannot write through a child
description: The child asks for more than its parent has. Neither the file tool nor a shell gets through.
rig:
  primers: [planner]
  loops:
    planner: {delegates: [editor], authority: {write: deny}}
    editor: {tools: [write_file, shell], authority: {write: allow, exec: allow}}
script:
  editor:
    - {calls: [{tool: write_file, args: {path: PLAN.md, content: Step one}}], after: 1s}
    - {calls: [{tool: shell, args: {command: echo Step one > PLAN.md}}], after: 1s}
    - {say: I may not write here., after: 1s}
steps:
  - start: {agent: editor, message: Save the plan}
  - check: {refusals: {SessionAuthorityExceeded: 2}}
