name: A wait does not return the previous answer
description: The child answers an earlier message while the wait is open. The wait gets its own.
rig:
  primers: [planner]
  loops:
    planner: {delegates: [analyst], delegation: managed}
    analyst: {}
script:
  analyst:
    - {say: March was 120., after: 2s}
    - {say: April was 135., after: 2s}
steps:
  - start: {agent: analyst, message: "What was March?", wait: false}
  - send: {child: analyst.1, message: "And April?"}
    expect: {text: April was 135.}
  - check: {message: 1, text: March was 120.}
