name: A cut-off answer does not count as whole
description: An answer cut by response_bytes, or by the model's own limit, is flagged truncated.
rig:
  primers: [planner]
  limits: {response_bytes: 24}
  loops:
    planner: {delegates: [auditor], delegation: managed}
    auditor: {}
script:
  auditor:
    - {say: All accounts are in order except the last three., after: 1s}
    - {say: The first of them is, truncated: true, after: 1s}
steps:
  - start: {agent: auditor, message: Audit the accounts}
    expect: {text: All accounts are in orde, truncated: true}
  - send: {child: auditor.1, message: Name the exceptions}
    expect: {truncated: true}
