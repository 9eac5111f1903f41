primers: [planner, auditor]
limits: {depth: 2, quota: 4, total: 9, queue: 3, response_bytes: 800, steps: 20, parallel: 2, tokens: 90000}
models:
  claude: {provider: anthropic, model: claude-x, max_tokens: 4096, temperature: 0.2, reasoning_effort: low}
  default: {provider: openai, model: small, base_url: "http://127.0.0.1:8080/v1", api_key_env: LOCAL_KEY}
mcp:
  docs: {command: [docs-server, "--root", "."], env: {TOKEN: "${TOKEN}"}}
  wiki: {url: "https://wiki.example/mcp", headers: {Authorization: "Bearer ${WIKI}"}}
loops:
  planner:
    instructions: |
      Split the job.
      Hand out the parts.
    delegates: [worker]
    delegation: managed
    authority: {docs: ask, exec: deny, write: allow}
  auditor: {}
  worker:
    description: Does one part.
    model: claude
    tools: [read_file, write_file, docs, wiki__search]
    tokens: 50000
    modes:
      review: {description: Reads only., instructions: Change nothing., model: default, tools: [read_file]}
      think: {tools: []}
