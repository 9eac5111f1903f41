name: The parent hears of a timeout
description: A background child hangs. Its timeout is handed back, and wakes the planner.
rig:
  primers: [planner]
  loops:
    planner: {delegates: [fetcher], delegation: managed}
    fetcher: {}
script:
  planner:
    - calls: [{start: {agent: fetcher, message: Fetch the prices, wait: false, timeout: 30s}}]
    - say: The prices are being fetched.
    - {say: The fetch timed out., tokens: 50}
  fetcher: [{hang: true}]
steps:
  - submit: Get today's prices
  - check: {message: 2, response: timed_out}
  - check: {loop: planner, tokens: 50}
  - send: {child: fetcher.1, message: Try once more, timeout: 10s}
    expect: {error: SessionCanceled, response: timed_out}
