name: A task is not handed down twenty levels
description: Every solver passes its task on. The one at the depth limit has to do it.
rig:
  primers: [solver]
  limits: {depth: 3}
  loops:
    solver: {delegates: [solver]}
script:
  solver:
    - {calls: [{start: {agent: solver, message: Fix the flaky test}}], after: 1s}
    - {say: It is fixed., after: 1s}
steps:
  - submit: Fix the flaky test
    expect: {text: It is fixed.}
  - check: {refusals: {SessionLoopDepthExceeded: 1}}
