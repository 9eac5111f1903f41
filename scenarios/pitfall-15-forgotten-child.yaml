name: A restart forgets neither a finished child nor its owner
description: After a crash the child still counts, still answers its parent, and no one else.
rig:
  primers: [planner, auditor]
  limits: {quota: 1}
  loops:
    planner: {delegates: [worker], delegation: managed}
    auditor: {delegates: [worker], delegation: managed}
    worker: {}
script:
  worker:
    - {say: The build is green., after: 1s}
    - {say: As I said; it is green., after: 1s}
steps:
  - start: {agent: worker, message: Check the build}
  - restart: true
  - send: {child: worker.1, message: Say that again}
    expect: {text: As I said; it is green.}
  - stop: {parent: auditor, child: planner/worker.1}
    expect: {error: SessionLoopNotOwned}
  - start: {agent: worker, message: Check it afresh}
    expect: {error: SessionLoopQuotaExceeded}
