name: Delivery and response are separate
description: Six messages, caught in every state of delivery and response.
rig:
  primers: [planner]
  limits: {parallel: 1, queue: 2}
  loops:
    planner: {delegates: [worker], delegation: managed}
    worker: {}
script:
  planner: [{say: Noted., after: 1s}]
  worker:
    - {say: The first is done., after: 2s}
    - {say: The next is done., after: 10s}
steps:
  - start: {agent: worker, message: The first job, wait: false}
  - send: {child: worker.1, message: The second job, wait: false}
    expect: {delivery: queued, response: pending}
  - send: {child: worker.1, message: A job that cannot wait, timeout: 1s, wait: false}
  - send: {child: worker.1, message: A job too many, wait: false}
    expect: {error: SessionQueueFull, delivery: rejected, response: none}
  - start: {agent: worker, message: A job that needs the one model slot, wait: false}
  - check: {message: 1, delivery: delivered, response: pending}
  - check: {message: 5, delivery: accepted, response: pending}
  - advance: 3s
  - check: {message: 1, delivery: delivered, response: completed}
  - check: {message: 3, delivery: withdrawn, response: timed_out}
  - interrupt: {child: worker.2}
  - check: {message: 5, delivery: delivered, response: interrupted}
  - send: {child: worker.1, message: The last job, wait: false}
  - advance: 2s
  - check: {message: 6, delivery: queued, response: pending}
