name: A team ships a release
description: Three levels at work, a queued follow-up, a timeout, and a start past the quota.
rig:
  primers: [planner]
  limits: {depth: 3, quota: 3, parallel: 3, tokens: 40000}
  loops:
    planner:
      instructions: Split the release into parts, hand them out, and report what is ready.
      delegates: [lead, writer]
      delegation: managed
      authority: {write: allow, exec: deny}
    lead:
      description: Has a change reviewed, package by package.
      delegates: [reviewer]
    reviewer:
      description: Reads one package and reports what is wrong with it.
      tools: [read_file, search_files]
      authority: {write: deny}
    writer:
      description: Writes and revises the release notes.
      tools: [read_file, write_file]
script:
  planner:
    - say: I will have the code reviewed while the notes are written.
      calls:
        - start: {agent: writer, message: Draft the notes for 2.4, wait: false}
        - send: {child: writer.1, message: Then add the upgrade steps, wait: false}
        - start: {agent: lead, message: Review all that changed since 2.3}
      after: 1s
      tokens: 1200
    - {say: "The review is in: fix the retry loop, and billing is still unread.", after: 1s, tokens: 1500}
    - {say: The notes are ready too. Ship 2.4 once the retry loop is fixed., after: 1s, tokens: 900}
  lead:
    - calls:
        - start: {agent: reviewer, message: Review the api package}
        - start: {agent: reviewer, message: Review the storage package}
        - start: {agent: reviewer, message: Review the billing package, timeout: 8s}
      after: 1s
      tokens: 1100
    - say: Billing timed out. I will try a fresh reviewer.
      calls: [{start: {agent: reviewer, message: Review the billing package}}]
      after: 1s
      tokens: 1300
    - {say: "api is clean. storage retries for ever. billing was not reviewed.", after: 1s, tokens: 1400}
  planner/lead.1/reviewer.1:
    - calls: [{tool: read_file, args: {path: api/routes.go}, result: "package api", after: 500ms}]
      after: 1s
      tokens: 2100
    - {say: No findings., after: 2s, tokens: 2600}
  planner/lead.1/reviewer.2:
    - calls: [{tool: search_files, args: {pattern: retry}, result: "storage/put.go:88: for { retry() }", after: 1s}]
      after: 1500ms
      tokens: 1900
    - {say: "storage/put.go:88 retries with no bound.", after: 3s, tokens: 3400}
  planner/lead.1/reviewer.3:
    - hang: true
  writer:
    - calls: [{tool: write_file, args: {path: NOTES.md, content: "# 2.4"}, result: wrote NOTES.md, after: 500ms}]
      after: 3s
      tokens: 2400
    - {say: The notes are drafted., after: 1s, tokens: 800}
    - {say: The upgrade steps are in., after: 6s, tokens: 1700}
steps:
  - submit: Get release 2.4 ready
    expect: {response: completed}
  - check: {loop: planner/lead.1, quota_used: 3}
  - check: {message: 7, response: timed_out}
  - check: {refusals: {SessionLoopQuotaExceeded: 1}}
