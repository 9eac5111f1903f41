name: Failure closes a child but not a primer
description: A model error, the step limit and a failed turn, and what each leaves standing.
rig:
  primers: [planner]
  limits: {steps: 3}
  loops:
    planner: {delegates: [lead, spinner], delegation: managed}
    lead: {delegates: [worker], delegation: managed}
    worker: {}
    spinner: {tools: [read_file]}
script:
  planner:
    - {fail: the provider is overloaded, after: 1s}
    - say: I am back.
  lead:
    - calls: [{start: {agent: worker, message: Crawl the site, wait: false}}]
    - {fail: the context is too long, after: 2s}
  worker: [{say: Crawled., after: 1m}]
  spinner:
    - calls: [{tool: read_file, args: {path: status.txt}, error: no such file}]
      after: 1s
      repeat: 100
steps:
  - start: {agent: lead, message: Map the site}
    expect: {error: SessionChildFailed, response: failed}
  - check: {message: 1, cause: the context is too long}
  - check: {loop: planner/lead.1/worker.1, state: stopped}
  - start: {agent: spinner, message: Wait for the status file}
    expect: {error: SessionChildFailed}
  - check: {message: 3, cause: SessionStepLimitExceeded}
  - submit: Are you there?
    expect: {error: SessionTurnFailed}
  - submit: And now?
    expect: {text: I am back.}
