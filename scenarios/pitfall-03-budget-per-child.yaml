name: A budget does not start afresh in each child
description: A lead's tokens cover its whole subtree, so its second worker gets no model call.
rig:
  primers: [planner]
  loops:
    planner: {delegates: [lead]}
    lead: {delegates: [worker], tokens: 1000}
    worker: {tools: [read_file]}
script:
  lead:
    - {calls: [{start: {agent: worker, message: Read part one}}], tokens: 100}
    - {calls: [{start: {agent: worker, message: Read part two}}], tokens: 100}
  worker: [{say: Read., after: 2s, tokens: 800}]
steps:
  - start: {agent: lead, message: Read both parts}
    expect: {error: SessionChildFailed}
  - check: {message: 3, delivery: withdrawn, response: failed, cause: SessionBudgetExceeded}
  - check: {loop: planner/lead.1, state: failed, tokens: 1000}
