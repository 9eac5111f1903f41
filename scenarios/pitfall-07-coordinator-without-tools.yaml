name: A coordinator with no tools can direct a writer
description: Authority is handed down apart from tools, so a parent need not hold what its child uses.
rig:
  primers: [coordinator]
  loops:
    coordinator: {delegates: [writer], authority: {write: allow}}
    writer: {tools: [write_file]}
script:
  coordinator:
    - {calls: [{tool: write_file, args: {path: NOTES.md, content: Mine}}], after: 1s}
    - {calls: [{start: {agent: writer, message: Write the notes}}], after: 1s}
    - {say: The notes are written., after: 1s}
  writer:
    - {calls: [{tool: write_file, args: {path: NOTES.md, content: Version 2}, result: wrote NOTES.md}], after: 1s}
    - {say: Written., after: 1s}
steps:
  - submit: Have the notes written
  - check: {tool: 1, loop: coordinator, outcome: denied}
  - check: {tool: 2, loop: coordinator/writer.1, outcome: done}
