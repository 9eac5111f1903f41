name: Waiting parents do not hold every slot
description: Three levels share one model slot with no deadlock, because a waiting loop holds none.
rig:
  primers: [planner]
  limits: {parallel: 1}
  loops:
    planner: {delegates: [lead]}
    lead: {delegates: [worker]}
    worker: {}
script:
  planner:
    - {calls: [{start: {agent: lead, message: Take one region}, times: 2}], after: 1s}
    - {say: Both regions are in., after: 1s}
  lead:
    - {calls: [{start: {agent: worker, message: Count the stores}}], after: 1s}
    - {say: Counted., after: 1s}
  worker: [{say: Forty., after: 1s}]
steps:
  - submit: Count our stores
    expect: {text: Both regions are in.}
