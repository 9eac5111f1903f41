name: Two starts do not multiply into hundreds
description: Every researcher starts two more. The session's total ends it.
rig:
  primers: [researcher]
  limits: {depth: 9, quota: 2, total: 5}
  loops:
    researcher: {delegates: [researcher]}
script:
  researcher:
    - {calls: [{start: {agent: researcher, message: Look into half of this}, times: 2}], after: 1s}
    - {say: Here is what I found., after: 1s}
steps:
  - submit: Research the market
    expect: {response: completed}
  - check: {refusals: {SessionLoopQuotaExceeded: 7}}
