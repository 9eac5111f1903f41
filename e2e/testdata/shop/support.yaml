primers: [support]
tools:
  find_order: {capability: read}
  refund: {capability: payments}
loops:
  support: {tools: [find_order, refund], authority: {payments: allow}}
