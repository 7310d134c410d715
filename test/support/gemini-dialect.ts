/** As much of Gemini's own protocol as its command line needs. The product speaks to Gemini in Chat Completions. */
export const gemini = {
  api: 'gemini',
  path: ':streamGenerateContent',
  asChat: ({ contents, tools }) => ({
    stream: true,
    tools: tools?.flatMap(({ functionDeclarations = [] }) => functionDeclarations.map((one) => ({ function: one }))),
    messages: contents.flatMap(({ role, parts }) =>
      parts.map(({ text = '', functionResponse }) =>
        functionResponse
          ? { role: 'tool', content: JSON.stringify(functionResponse.response) }
          : { role: role === 'model' ? 'assistant' : role, content: text },
      ),
    ),
  }),
  answerOf({ choices: [{ message }], usage }) {
    const calls = (message.tool_calls ?? []).map(({ function: call }) => ({
      functionCall: { name: call.name, args: JSON.parse(call.arguments) },
    }));
    const parts = [...(message.content ? [{ text: message.content }] : []), ...calls];
    return {
      candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }],
      usageMetadata: {
        promptTokenCount: usage.prompt_tokens,
        cachedContentTokenCount: usage.prompt_tokens_details?.cached_tokens,
        candidatesTokenCount: usage.completion_tokens,
        totalTokenCount: usage.total_tokens,
      },
    };
  },
  eventsOf: (response) => [response],
};
