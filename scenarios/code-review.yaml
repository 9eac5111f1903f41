# A read-only code review team. Run it in the folder to be reviewed:
#
#   rigdeck run code-review.yaml --live --prompt "Review the error handling in src/"
#
# As written it calls Ollama on this machine. For a hosted model, replace the default with
#   {provider: anthropic, model: claude-sonnet-5-5}
# and set ANTHROPIC_API_KEY.
primers: [lead]
limits: {depth: 3, quota: 6, total: 16, steps: 40, parallel: 4, tokens: 2000000}
models:
  default: {provider: openai, model: qwen3, base_url: "http://127.0.0.1:11434/v1"}
loops:
  lead:
    instructions: |
      You lead a code review. List the files to learn the layout, split the code that the user
      asks about into at most five parts, and start one reviewer for each, all in one reply.
      A reviewer sees only your message, so name its files and what to look for. Use the security
      mode for code that handles input, credentials or permissions.

      Then write one review: findings first, the worst at the top, each with file:line, what goes
      wrong and a fix. Drop duplicates. Say which parts were not reviewed, and why.
    tools: [list_files, read_file]
    delegates: [reviewer]
    authority: {write: deny, exec: deny} # holds for every loop below, too
  reviewer:
    description: Reads some files closely, and reports defects with file and line.
    instructions: |
      Read the files that you are given, and what they call. Report defects, not matters of taste:
      wrong results, lost errors, races, leaks, missing tests for risky code. Have a verifier check
      any serious finding that you are not sure of. Give file:line and a fix for each finding.
      If you find nothing, say so.
    tools: [read_file, list_files, search_files]
    delegates: [verifier]
    tokens: 400000
    modes:
      security:
        description: Looks for ways in which input can do harm.
        instructions: |
          Follow input from where it enters the files that you are given to where it is used. Report
          injection, path traversal, missing authorisation and leaked secrets, each with file:line,
          the path that the input takes, and a fix. Have a verifier check what you are not sure of.
  verifier:
    description: Tries to disprove one finding.
    instructions: |
      You are given one claimed defect. Read the code and its callers, and try to show that it
      cannot happen. Answer "confirmed" or "refuted", with the lines that decide it.
    tools: [read_file, search_files]
    tokens: 100000
