name: A shutdown drains, and a restore goes on
description: Accepted work gets its grace, the rest is interrupted, and the session opens again.
rig:
  primers: [planner]
  loops:
    planner: {delegates: [linter, fuzzer], delegation: managed}
    linter: {}
    fuzzer: {}
script:
  linter: [{say: No warnings., after: 3s}]
  fuzzer: [{say: No crashes., after: 1h}, {say: No crashes in a short run., after: 10s}]
steps:
  - start: {agent: linter, message: Lint the change, wait: false}
  - start: {agent: fuzzer, message: Fuzz the parser, wait: false}
  - shutdown: 5s
  - check: {message: 1, response: completed}
  - check: {message: 2, response: interrupted}
  - restart: true
  - send: {child: fuzzer.1, message: Try a short run}
    expect: {text: No crashes in a short run.}
