name: The second admission exceeds the quota
description: A planner may start one worker. Its second start is refused, and nothing refunds the first.
rig:
  primers: [planner]
  limits: {depth: 2, quota: 1}
  loops:
    planner:
      instructions: Hand each part of the job to a worker.
      delegates: [worker]
      delegation: managed
    worker:
      description: Does one part of a job.
script:
  planner:
    - {calls: [{start: {agent: worker, message: Index the sources}}], after: 1s, tokens: 300}
    - {calls: [{start: {agent: worker, message: Index the docs}}], after: 1s, tokens: 400}
    - {say: The sources are indexed. I may start no worker for the docs., after: 1s, tokens: 500}
  worker:
    - {say: 212 files indexed., after: 2s, tokens: 900}
steps:
  - submit: Index the repository
    expect: {response: completed}
  - check: {message: 2, to: planner/worker.1, delivery: delivered, response: completed}
  - check: {message: 3, delivery: rejected, response: none, cause: SessionLoopQuotaExceeded}
  - stop: {child: worker.1}
  - start: {agent: worker, message: Index the docs}
    expect: {error: SessionLoopQuotaExceeded, scope: parent}
  - check: {loop: planner, quota_used: 1}
