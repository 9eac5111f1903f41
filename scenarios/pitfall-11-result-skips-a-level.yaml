name: A grandchild's result goes to its parent, not to the root
description: The lead's turn ends before its worker does. It holds its response until the hand-back.
rig:
  primers: [planner]
  loops:
    planner: {delegates: [lead]}
    lead: {delegates: [worker], delegation: managed}
    worker: {}
script:
  lead:
    - calls: [{start: {agent: worker, message: Bisect the regression, wait: false}}]
    - {say: A worker is bisecting., after: 1s}
    - {say: The cache change caused it., after: 1s}
  worker: [{say: The first bad commit is the cache change., after: 30s}]
steps:
  - start: {agent: lead, message: Find the regression}
    expect: {text: The cache change caused it.}
  - check: {message: 2, from: planner/lead.1, response: completed}
