# The rig of every transcript.
primers: [lead, simple, careful]
loops:
  lead:
    delegates: [worker, thrifty, brief]
    delegation: managed
    tools: [read_file, write_file, shell]
    authority: {write: allow, exec: allow}
  worker:
    delegates: [worker]
    delegation: managed
    tools: [read_file, write_file]
    modes:
      look: {tools: [read_file]}
  thrifty: {tokens: 100}
  brief: {tools: [read_file], steps: 2}
  simple: {delegates: [worker], tools: [write_file, shell], authority: {write: deny, exec: allow}}
  careful: {delegates: [eager], tools: [read_file, write_file]}
  eager: {tools: [write_file], authority: {write: allow}}
