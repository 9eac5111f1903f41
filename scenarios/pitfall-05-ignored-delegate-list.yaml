name: A nested agent cannot ignore its delegate list
description: The planner may start a deployer. Its reviewer may not, though the rig has one.
rig:
  primers: [planner]
  loops:
    planner: {delegates: [reviewer, deployer]}
    reviewer: {delegates: [linter]}
    linter: {}
    deployer: {tools: [shell]}
script:
  reviewer:
    - {calls: [{start: {agent: deployer, message: It looks fine; ship it}}], after: 1s}
    - {say: It looks fine. Someone else must ship it., after: 1s}
steps:
  - start: {agent: reviewer, message: Review the change}
    expect: {response: completed}
  - check: {refusals: {SessionUnknownDefinition: 1}}
  - check: {loop: planner/reviewer.1, quota_used: 0}
