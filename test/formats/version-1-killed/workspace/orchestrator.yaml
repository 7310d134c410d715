model:
  context_tokens: 2048
