name: A send does not report success and then never arrive
description: A send to a busy child says queued, not done. It survives a crash, and is delivered.
rig:
  primers: [planner]
  loops:
    planner: {delegates: [worker], delegation: managed}
    worker: {}
script:
  worker:
    - {say: Migrated., after: 5s}
    - {say: Backed up., after: 2s}
steps:
  - start: {agent: worker, message: Migrate the table, wait: false}
  - send: {child: worker.1, message: Then back it up, wait: false}
    expect: {delivery: queued, response: pending}
  - restart: true
  - settle: true
  - check: {message: 2, delivery: delivered, response: completed, text: Backed up.}
