name: A nested approval appears
description: A call two levels down asks the operator, and still asks after a crash.
rig:
  primers: [planner]
  loops:
    planner: {delegates: [lead]}
    lead: {delegates: [worker]}
    worker: {tools: [shell]}
script:
  planner:
    - calls: [{start: {agent: lead, message: Free some disk space}}]
    - say: Some space is free.
  lead:
    - calls: [{start: {agent: worker, message: Clear the build folders}}]
    - say: The cache is cleared; dist was kept.
  worker:
    - calls:
        - {tool: shell, args: {command: rm -r .cache}, result: "", after: 1s}
        - {tool: shell, args: {command: rm -r dist}}
      after: 1s
    - say: I cleared the cache, and was told to keep dist.
steps:
  - submit: Free some disk space
  - check: {tool: 1, loop: planner/lead.1/worker.1, outcome: asking}
  - restart: true
  - approve: planner/lead.1/worker.1
  - deny: planner/lead.1/worker.1
  - settle: true
  - check: {tool: 1, outcome: done}
  - check: {tool: 2, outcome: denied}
  - check: {message: 1, response: completed}
