# Agent programs that can be subagents. Each reads its brief on stdin. None of these flags grants a permission.
claude:
  command: [claude, -p, --output-format, json]
  model_args: [--model, "{model}"]
  cost_args: [--max-budget-usd, "{cost}"]
  output:
    format: json
    answer: result
    error: [{ when: { is_error: true }, path: subtype }, { when: { is_error: true }, path: result }]
    denied: permission_denials.*
    input_tokens: [usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens]
    cached_input_tokens: usage.cache_read_input_tokens
    cache_write_tokens: usage.cache_creation_input_tokens
    output_tokens: usage.output_tokens
    cost: total_cost_usd

codex:
  command: [codex, exec, --json, --skip-git-repo-check]
  model_args: [--model, "{model}"]
  output:
    format: json_lines
    answer: { when: { type: item.completed, item.type: agent_message }, path: item.text }
    error: { when: { type: turn.failed }, path: error.message }
    denied: { when: { type: item.completed, item.status: declined }, path: item }
    input_tokens: { when: { type: turn.completed }, path: usage.input_tokens }
    cached_input_tokens: { when: { type: turn.completed }, path: usage.cached_input_tokens }
    output_tokens: { when: { type: turn.completed }, path: usage.output_tokens }

pi:
  command: [pi, --mode, json, -p, --no-session]
  model_args: [--model, "{model}"]
  output:
    format: json_lines
    answer: { when: &reply { type: message_end, message.role: assistant }, path: message.content.*.text }
    error: { when: *reply, path: message.errorMessage }
    input_tokens:
      - { when: *reply, path: message.usage.input }
      - { when: *reply, path: message.usage.cacheRead }
      - { when: *reply, path: message.usage.cacheWrite }
    cached_input_tokens: { when: *reply, path: message.usage.cacheRead }
    cache_write_tokens: { when: *reply, path: message.usage.cacheWrite }
    output_tokens: { when: *reply, path: message.usage.output }
    cost: { when: *reply, path: message.usage.cost.total }

openclaw:
  # Its own time-out is switched off because the subtask's applies.
  command: [openclaw, agent, exec, --message-file, "-", --json, --timeout, "0"]
  model_args: [--model, "{model}"]
  output:
    format: json
    answer: final
    error: [{ when: { ok: false }, path: status }, error.message]
    input_tokens: usage.input
    output_tokens: usage.output
    cost: costUsd
