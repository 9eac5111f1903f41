name: Every key
description: It is written just as Write would.
rig:
  primers: [planner, auditor]
  loops:
    planner: {delegates: [worker], delegation: managed}
    auditor: {}
    worker: {tools: [read_file, shell]}
script:
  auditor: []
  planner:
    - say: Starting.
      calls:
        - {start: {agent: worker, mode: review, message: Read, wait: false, timeout: 1m30s}, times: 2}
        - send: {child: worker.1, message: "Then this, please"}
        - interrupt: {child: worker.1}
        - stop: {child: worker.2}
        - status: {}
    - {say: Done., after: 1s..10s, flaky: true, order: -1, lost: 1, tokens: 900, truncated: true, repeat: 3}
  planner/worker.2: [{fail: overloaded, after: 1.5us}]
  worker:
    - calls:
        - {tool: read_file, args: {path: "no", lines: [1, 2.50], all: true}, result: text, after: 2h}
        - {tool: shell, args: '{"command":', error: broken}
        - {tool: shell, hang: true}
    - hang: true
steps:
  - submit: Plan
    expect: {response: completed, text: Done., truncated: false}
  - submit: {message: Audit, to: auditor, wait: false}
  - start: {parent: planner/worker.1, agent: worker, message: Dig, background: true}
    expect: {error: SessionInvalidRequest}
  - send: {child: worker.1, message: More, timeout: 5s}
  - interrupt: {child: worker.1}
  - stop: {child: worker.1}
  - status: {}
  - cancel: auditor
  - approve: planner/worker.1
  - deny: {tool: 2, reason: Not now}
  - abandon: 3
  - advance: 5s
  - settle: true
  - restart: true
  - restart: {down: 1m, limits: {quota: 9}}
  - limits: {tokens: 5}
  - check: {loop: planner, state: idle, quota_used: 0}
  - check: {message: 1, cause: ""}
  - check: {tool: 1, loop: planner/worker.1, outcome: done}
  - check: {refusals: {SessionQueueFull: 1}}
  - check: {refusals: {}}
  - shutdown: 0s
explore: {restarts: 2}
crashes: [4, 9]
