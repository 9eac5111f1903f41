name: Children do not run on after their parent is cancelled
description: One cancel ends every model call, tool call and queued message below the primer.
rig:
  primers: [planner]
  loops:
    planner: {delegates: [lead], delegation: managed, authority: {write: allow, exec: allow}}
    lead: {delegates: [worker], delegation: managed}
    worker: {tools: [shell]}
script:
  planner:
    - calls:
        - start: {agent: lead, message: Run the benchmarks, wait: false}
        - send: {child: lead.1, message: Then plot them}
  lead:
    - calls: [{start: {agent: worker, message: Run them, wait: false}}]
    - {say: They are running., after: 1m}
  worker:
    - calls: [{tool: shell, args: {command: make bench}, after: 1h}]
    - {say: This is never said., tokens: 5000}
steps:
  - submit: {message: Benchmark the branch, wait: false}
  - advance: 10s
  - cancel: planner
  - settle: true
  - check: {tool: 1, outcome: interrupted}
  - check: {message: 3, delivery: withdrawn, response: interrupted}
  - check: {loop: planner, state: idle, tokens: 0}
