name: Every check, in order
description: Each way in which a request is refused, and what the refusal says.
rig:
  primers: [planner]
  limits: {depth: 2, quota: 2, queue: 1}
  loops:
    planner: {delegates: [lead], delegation: managed}
    lead:
      delegates: [worker]
      modes: {review: {instructions: Change nothing.}}
    worker: {}
script:
  lead: [{say: Done., after: 5s}]
steps:
  - start: {agent: lead, mode: review, message: Review the plan, wait: false}
  - start: {parent: planner/lead.7, agent: worker, message: Nobody is asking}
    expect: {error: SessionInvalidProvenance}
  - start: {agent: lead, message: " "}
    expect: {error: SessionInvalidRequest}
  - start: {parent: planner/lead.1, agent: worker, message: In the background, wait: false}
    expect: {error: SessionActionUnavailable}
  - start: {agent: worker, message: It is in the rig but not on the list}
    expect: {error: SessionUnknownDefinition}
  - start: {agent: lead, mode: rewrite, message: It has no such mode}
    expect: {error: SessionUnknownMode}
  - start: {parent: planner/lead.1, agent: worker, message: One level too deep}
    expect: {error: SessionLoopDepthExceeded}
  - start: {agent: lead, message: Review the budget, wait: false}
  - start: {agent: lead, message: One child too many}
    expect: {error: SessionLoopQuotaExceeded, scope: parent}
  - interrupt: {child: lead.3}
    expect: {error: SessionLoopNotOwned}
  - send: {child: lead.1, message: Then review the schedule, wait: false}
    expect: {delivery: queued}
  - send: {child: lead.1, message: One message too many, wait: false}
    expect: {error: SessionQueueFull}
  - stop: {child: lead.2}
  - send: {child: lead.2, message: It is stopped}
    expect: {error: SessionLoopClosed}
  - status: {}
  - shutdown: 20s
  - submit: It is too late
    expect: {error: SessionClosing}
