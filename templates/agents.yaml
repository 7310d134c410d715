# Agent programs that can be subagents. Your own presets take the same keys, under `agents` in orchestrator.yaml.
#
# command, env    The program with its arguments, and defaults for its variables.
# model_args, cost_args, token_args, resume_args
#                 Added when there is a {model}, a {cost} or {tokens} left under a cap, or a {session}.
# grant_args      All that grants anything. They are added only with the grant `edit`, and `urls` for a URL source.
#                 A word is repeated for each value of {folder}, {write}, {read}, {read_folder}, {write_pattern},
#                 {read_pattern}, {host} or {board}.
# state           Its own folder, the variable that moves it, and the names of its settings and login files.
# sandbox         The hosts and variables that it needs in our sandbox, and args that switch off its own.
# output          `format` is text (the default: all of stdout is the answer), json, json_lines or acp.
#                 The other keys each find a value: by a dotted path, in which * is each entry of a list; by
#                 { when, path, like }, where `like` is a regular expression; or by a list of those.
#                 The last answer counts. Figures are added up or, with `totals: session`, are the session's so far.
#                 `calls` finds the figures of each call, which lets a cap stop the program midway.
# log             The files in its state folder that record a {session}, and what to find in them.
#
# Claude Code and Codex are not run over ACP, because their adapters report tokens and cost only when a turn ends, too
# late for a cap or a kill. `openclaw acp` needs a running Gateway.
claude:
  command: [claude, -p, --output-format, stream-json, --verbose, --include-partial-messages]
  # Without the first, a long Retry-After ends the program, which does not say how long it was. Without the second,
  # the first has a wrong key tried 300 times.
  env: { CLAUDE_CODE_RETRY_WATCHDOG: 1, CLAUDE_CODE_MAX_RETRIES: 10 }
  model_args: [--model, "{model}"]
  cost_args: [--max-budget-usd, "{cost}"]
  resume_args: [--resume, "{session}"]
  grant_args:
    edit:
      - --allowedTools=Edit(/{write_pattern})
      - --allowedTools=Read(/{write_pattern})
      - --allowedTools=Read(/{read_pattern})
      - --allowedTools=WebFetch(domain:{host})
    commands: [--allowedTools=Bash]
    web: ["--allowedTools=WebFetch,WebSearch"]
  state:
    variable: CLAUDE_CONFIG_DIR
    folder: ~/.claude
    settings: [settings.json, CLAUDE.md]
    login: [.credentials.json]
  sandbox:
    hosts: [api.anthropic.com, platform.claude.com]
    variables: [ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN, CLAUDE_CODE_OAUTH_TOKEN, ANTHROPIC_BASE_URL]
  output:
    format: json_lines
    session: { when: { subtype: init }, path: session_id }
    answer: { when: &result { type: result }, path: result }
    error:
      - { when: &failed { type: result, is_error: true }, path: subtype }
      - { when: *failed, path: errors.* }
      - { when: *failed, path: result }
    denied: permission_denials.*
    denied_write: { path: permission_denials.*, like: ^(?:Write|Edit|NotebookEdit)\b.* }
    activity:
      - { when: &reply { type: assistant }, path: message.content.*.name }
      - { when: *reply, path: message.content.*.input }
    waiting: { when: { subtype: api_retry, error_status: 429 }, path: error }
    resets_at: api_error_params.rate_limit_info.resetsAt
    calls:
      id: api_message_id
      end: event.usage.output_tokens
      model: event.message.model
      input_tokens:
        - event.message.usage.input_tokens
        - event.message.usage.cache_creation_input_tokens
        - event.message.usage.cache_read_input_tokens
      cached_input_tokens: event.message.usage.cache_read_input_tokens
      cache_write_tokens: event.message.usage.cache_creation_input_tokens
      output_tokens: event.usage.output_tokens
    totals: session
    input_tokens: [modelUsage.*.inputTokens, modelUsage.*.cacheCreationInputTokens, modelUsage.*.cacheReadInputTokens]
    cached_input_tokens: modelUsage.*.cacheReadInputTokens
    cache_write_tokens: modelUsage.*.cacheCreationInputTokens
    output_tokens: modelUsage.*.outputTokens
    cost: { when: *result, path: total_cost_usd }
  # The calls of its own subagents are only here.
  log:
    files: ["projects/*/{session}.jsonl", "projects/*/{session}/subagents/*.jsonl"]
    calls:
      id: message.id
      end: message.stop_reason
      model: message.model
      input_tokens:
        - message.usage.input_tokens
        - message.usage.cache_creation_input_tokens
        - message.usage.cache_read_input_tokens
      cached_input_tokens: message.usage.cache_read_input_tokens
      cache_write_tokens: message.usage.cache_creation_input_tokens
      output_tokens: message.usage.output_tokens

codex:
  # A login shell would reset the PATH.
  command: [codex, exec, --json, --skip-git-repo-check, --config=allow_login_shell=false]
  model_args: [--model, "{model}"]
  resume_args: [resume, "{session}"]
  grant_args:
    # As a setting, so that a --sandbox in agent_args overrides it.
    edit: [--config=sandbox_mode=workspace-write, "--cd={folder}", "--add-dir={write}"]
    commands: [&network --config=sandbox_workspace_write.network_access=true, "--add-dir={board}"]
    web: [*network]
    urls: [*network]
  state: { variable: CODEX_HOME, folder: ~/.codex, settings: [config.toml, AGENTS.md], login: [auth.json] }
  sandbox:
    # Its own sandbox hangs inside ours. The others keep it from hosts that the work does not need.
    args: [--config=sandbox_mode=danger-full-access, --config=analytics.enabled=false, --disable=plugins]
    hosts: [api.openai.com, chatgpt.com, auth.openai.com]
    variables: [OPENAI_API_KEY, CODEX_API_KEY, OPENAI_BASE_URL]
  output:
    format: json_lines
    session: { when: { type: thread.started }, path: thread_id }
    answer: { when: { type: item.completed, item.type: agent_message }, path: item.text }
    error: { when: { type: turn.failed }, path: error.message }
    denied: { when: { type: item.completed, item.status: declined }, path: item }
    waiting: { when: { type: error }, path: message, like: ^Reconnecting.*\b429\b }
    totals: session
    input_tokens: { when: &turn { type: turn.completed }, path: usage.input_tokens }
    cached_input_tokens: { when: *turn, path: usage.cached_input_tokens }
    output_tokens: { when: *turn, path: usage.output_tokens }
  # It prints its usage only at the end, and nothing at all of a command that its sandbox refused.
  log:
    files: ["sessions/*/*/*/rollout-*-{session}.jsonl"]
    activity:
      - { when: &call { payload.type: function_call }, path: payload.name }
      - { when: *call, path: payload.arguments.cmd }
      - { when: &freeform { payload.type: custom_tool_call }, path: payload.name }
      - { when: *freeform, path: payload.input, like: '\*\*\* \w+ File: (.*)' }
    denied_write:
      - { when: { payload.item.type: FileChange, payload.item.status: declined }, path: payload.item.changes, like: .* }
      - path: payload.output
        like: 'exited with code [1-9][^]*?\n(?!.*here-document)(.*(?:[Rr]ead-only file system|Operation not permitted).*)'
      - { path: payload.output, like: ^patch rejected.* }
    denied:
      # Our own commands.
      - path: payload.output
        like: 'exited with code [1-9][^]*?\n(.*(?:is on a read-only disk|openclaw-tasks.*not found))'
    resets_at:
      - { when: { payload.rate_limits.primary.used_percent: 100 }, path: payload.rate_limits.primary.resets_at }
      - { when: { payload.rate_limits.secondary.used_percent: 100 }, path: payload.rate_limits.secondary.resets_at }
    calls:
      id: { when: { type: token_usage_record }, path: payload.response_id }
      end: payload.usage.output_tokens
      model: payload.model
      input_tokens: payload.usage.input_tokens
      cached_input_tokens: payload.usage.cached_input_tokens
      cache_write_tokens: payload.usage.cache_write_input_tokens
      output_tokens: payload.usage.output_tokens
      thinking_tokens: payload.usage.reasoning_output_tokens

gemini:
  command: [gemini, --acp]
  model_args: [--model, "{model}"]
  grant_args:
    edit: ["--include-directories={read_folder}"]
  state: { variable: GEMINI_CLI_HOME, folder: "~" }
  sandbox:
    hosts: [generativelanguage.googleapis.com]
    variables: [GEMINI_API_KEY, GOOGLE_API_KEY, GOOGLE_GEMINI_BASE_URL]
  output: { format: acp }

pi:
  command: [pi, --mode, json, -p]
  model_args: [--model, "{model}"]
  resume_args: [--session, "{session}"]
  state:
    variable: PI_CODING_AGENT_DIR
    folder: ~/.pi/agent
    settings: [settings.json, models.json]
    login: [auth.json]
  sandbox: &any-model
    hosts: [api.anthropic.com, api.openai.com]
    variables: [ANTHROPIC_API_KEY, OPENAI_API_KEY]
  output:
    format: json_lines
    session: { when: { type: session }, path: id }
    answer: { when: &message { type: message_end, message.role: assistant }, path: message.content.*.text }
    error: { when: *message, path: message.errorMessage }
    activity:
      - { when: *message, path: message.content.*.name }
      - { when: *message, path: message.content.*.arguments }
    input_tokens:
      - { when: *message, path: message.usage.input }
      - { when: *message, path: message.usage.cacheRead }
      - { when: *message, path: message.usage.cacheWrite }
    cached_input_tokens: { when: *message, path: message.usage.cacheRead }
    cache_write_tokens: { when: *message, path: message.usage.cacheWrite }
    output_tokens: { when: *message, path: message.usage.output }
    cost: { when: *message, path: message.usage.cost.total }

openclaw:
  # Its own time-out is switched off because the subtask's applies.
  command: [openclaw, agent, exec, --message-file, "-", --json, --timeout, "0"]
  model_args: [--model, "{model}"]
  grant_args:
    edit: ["--cwd={folder}"]
  state: { variable: OPENCLAW_STATE_DIR, folder: ~/.openclaw, settings: [openclaw.json] }
  sandbox: *any-model
  output:
    format: json
    answer: final
    error: [{ when: { ok: false }, path: status }, error.message]
    input_tokens: [usage.input, usage.cacheRead, usage.cacheWrite]
    cached_input_tokens: usage.cacheRead
    cache_write_tokens: usage.cacheWrite
    output_tokens: usage.output
    cost: costUsd
