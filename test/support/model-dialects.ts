// Each protocol as `modelServer` speaks it: a request in the terms of Chat Completions, a completion in its own, and
// that answer as a stream.

const signatureOf = (thinking) => `signed:${Buffer.from(thinking).toString('hex')}`;
const checked = (thinking, signature) => (signature === signatureOf(thinking) ? thinking : 'FORGED');

/** In up to three pieces. */
function piecesOf(text) {
  const size = Math.ceil(text.length / 3);
  return [0, 1, 2].map((index) => text.slice(index * size, (index + 1) * size)).filter(Boolean);
}

const textOf = (content) =>
  Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? '');
const argumentsOf = ({ function: { arguments: written = '' } = {} }) =>
  typeof written === 'string' ? written : JSON.stringify(written);
const callOf = (id, name, written) => ({ id, type: 'function', function: { name, arguments: written } });
const offerOf = (name, description, parameters) => ({ type: 'function', function: { name, description, parameters } });
const formatOf = (schema) => schema && { type: 'json_schema', json_schema: { name: 'reply', strict: true, schema } };
const withImage = (text, url) =>
  url
    ? [
        { type: 'text', text },
        { type: 'image_url', image_url: { url } },
      ]
    : text;

const chat = {
  api: 'chat',
  path: '/chat/completions',
  asChat: ({ messages }) => ({
    messages: messages.map((message) => {
      const [detail] = message.reasoning_details ?? [];
      return detail ? { ...message, thinking: checked(detail.text, detail.signature) } : message;
    }),
  }),
  answerOf(completion, thinking) {
    const detail = thinking && { type: 'reasoning.text', index: 0, text: thinking, signature: signatureOf(thinking) };
    if (detail) Object.assign(completion.choices[0].message, { reasoning: thinking, reasoning_details: [detail] });
    return completion;
  },
  eventsOf({ choices: [{ message, finish_reason }], usage, ...rest }, body) {
    const { content, tool_calls, reasoning_details, ...others } = message;
    const deltas = [
      others,
      ...(reasoning_details ?? []).flatMap(({ text, signature, ...detail }) =>
        [...piecesOf(text).map((piece) => ({ text: piece })), { signature }].map((part) => ({
          reasoning_details: [{ ...detail, ...part }],
        })),
      ),
      ...(typeof content === 'string' ? piecesOf(content) : [content]).map((piece) => ({ content: piece })),
      ...(tool_calls ?? []).flatMap((call, index) =>
        [
          { ...call, function: call.function && { name: call.function.name, arguments: '' } },
          ...piecesOf(argumentsOf(call)).map((piece) => ({ function: { arguments: piece } })),
        ].map((piece) => ({ tool_calls: [{ index, ...piece }] })),
      ),
    ];
    const chunk = (choices, more?) => ({ ...rest, object: 'chat.completion.chunk', choices, ...more });
    return [
      ...deltas.map((delta) => chunk([{ index: 0, delta, finish_reason: null }])),
      chunk([{ index: 0, delta: {}, finish_reason }]),
      ...(body.stream_options?.include_usage ? [chunk([], { usage })] : []),
      '[DONE]',
    ];
  },
};

const responses = {
  api: 'responses',
  path: '/responses',
  asChat({ input, tools, max_output_tokens, text }) {
    const messages = [];
    const turn = () => {
      if (messages.at(-1)?.role !== 'assistant') messages.push({ role: 'assistant', content: '' });
      return messages.at(-1);
    };
    for (const item of input) {
      if (item.type === 'function_call_output')
        messages.push({ role: 'tool', tool_call_id: item.call_id, content: item.output });
      else if (item.type === 'function_call')
        turn().tool_calls = [...(turn().tool_calls ?? []), callOf(item.call_id, item.name, item.arguments)];
      else if (item.type === 'reasoning') turn().thinking = checked(textOf(item.summary), item.encrypted_content);
      else if (!item.content) continue;
      else if (item.role === 'assistant') turn().content = textOf(item.content);
      else messages.push({ role: item.role, content: withImage(textOf(item.content), item.content[1]?.image_url) });
    }
    return {
      messages,
      tools: tools?.map(({ name, description, parameters }) => offerOf(name, description, parameters)),
      max_tokens: max_output_tokens,
      response_format: formatOf(text?.format?.schema),
    };
  },
  answerOf({ id, choices: [{ message, finish_reason }], usage }, thinking = message.reasoning_content) {
    const { content, refusal, tool_calls } = message;
    const reason = { length: 'max_output_tokens', content_filter: 'content_filter' }[finish_reason];
    const part = refusal ? { type: 'refusal', refusal } : { type: 'output_text', text: textOf(content) };
    const summary = [{ type: 'summary_text', text: thinking }];
    return {
      id,
      object: 'response',
      status: reason ? 'incomplete' : 'completed',
      incomplete_details: reason ? { reason } : null,
      error: null,
      output: [
        ...(thinking ? [{ type: 'reasoning', id: `rs_${id}`, summary, encrypted_content: signatureOf(thinking) }] : []),
        ...(content || refusal ? [{ type: 'message', id: `msg_${id}`, role: 'assistant', content: [part] }] : []),
        ...(tool_calls ?? []).map((call, index) => ({
          type: 'function_call',
          id: `fc_${id}_${index}`,
          call_id: call.id,
          name: call.function?.name,
          arguments: argumentsOf(call),
        })),
      ],
      usage: usage && {
        input_tokens: usage.prompt_tokens,
        input_tokens_details: usage.prompt_tokens_details,
        output_tokens: usage.completion_tokens,
        output_tokens_details: usage.completion_tokens_details,
        total_tokens: usage.total_tokens,
        cost: usage.cost,
      },
    };
  },
  eventsOf(response) {
    const kinds = {
      message: 'output_text',
      reasoning: 'reasoning_summary_text',
      function_call: 'function_call_arguments',
    };
    return [
      { type: 'response.created', response: { ...response, status: 'in_progress', output: [], usage: null } },
      ...response.output.flatMap((item, output_index) => [
        { type: 'response.output_item.added', output_index, item: { type: item.type, id: item.id } },
        ...piecesOf(item.arguments ?? textOf(item.content ?? item.summary)).map((delta) => ({
          type: `response.${kinds[item.type]}.delta`,
          output_index,
          delta,
        })),
        { type: 'response.output_item.done', output_index, item },
      ]),
      { type: `response.${response.status}`, response },
    ];
  },
};

const anthropic = {
  api: 'anthropic',
  path: '/v1/messages',
  asChat({ system, messages, tools, output_config }) {
    const translated = messages.flatMap(({ role, content }) => {
      const ofType = (wanted) => (Array.isArray(content) ? content.filter(({ type }) => type === wanted) : []);
      const text = textOf(content);
      if (role === 'assistant') {
        const calls = ofType('tool_use').map(({ id, name, input }) => callOf(id, name, JSON.stringify(input)));
        const [thought] = ofType('thinking');
        const thinking = thought && { thinking: checked(thought.thinking, thought.signature) };
        return { role, content: text, ...(calls.length > 0 && { tool_calls: calls }), ...thinking };
      }
      const source = ofType('image')[0]?.source;
      return [
        ...ofType('tool_result').map((one) => ({ role: 'tool', tool_call_id: one.tool_use_id, content: one.content })),
        ...(text
          ? [{ role, content: withImage(text, source && `data:${source.media_type};base64,${source.data}`) }]
          : []),
      ];
    });
    return {
      messages: [...(system ? [{ role: 'system', content: textOf(system) }] : []), ...translated],
      tools: tools?.map(({ name, description, input_schema }) => offerOf(name, description, input_schema)),
      response_format: formatOf(output_config?.format?.schema),
    };
  },
  answerOf({ id, model, choices: [{ message, finish_reason }], usage }, thinking = message.reasoning_content) {
    const { content, refusal, tool_calls } = message;
    const { cached_tokens = 0, cache_write_tokens = 0 } = usage?.prompt_tokens_details ?? {};
    const stops = { length: 'max_tokens', content_filter: 'refusal', tool_calls: 'tool_use' };
    const inputOf = (written) => {
      try {
        return JSON.parse(written || '{}');
      } catch {
        return written;
      }
    };
    return {
      id,
      model,
      type: 'message',
      role: 'assistant',
      content: [
        ...(thinking ? [{ type: 'thinking', thinking, signature: signatureOf(thinking) }] : []),
        ...(content ? [{ type: 'text', text: textOf(content) }] : []),
        ...(tool_calls ?? []).map((call) => ({
          type: 'tool_use',
          id: call.id,
          name: call.function?.name,
          input: inputOf(argumentsOf(call)),
        })),
      ],
      stop_reason: refusal ? 'refusal' : (stops[finish_reason] ?? 'end_turn'),
      stop_details: refusal ? { type: 'refusal', explanation: refusal } : null,
      usage: usage && {
        input_tokens: usage.prompt_tokens - cached_tokens - cache_write_tokens,
        cache_read_input_tokens: cached_tokens,
        cache_creation_input_tokens: cache_write_tokens,
        output_tokens: usage.completion_tokens,
        output_tokens_details: { thinking_tokens: usage.completion_tokens_details?.reasoning_tokens },
        cost: usage.cost,
      },
    };
  },
  eventsOf({ content, stop_reason, stop_details, usage, ...message }) {
    const split = ({ type, text, thinking, signature, input, ...call }) => {
      const deltas = (kind, field, whole) => piecesOf(whole).map((piece) => ({ type: kind, [field]: piece }));
      if (type === 'text') return [{ type, text: '' }, ...deltas('text_delta', 'text', text)];
      if (type === 'thinking')
        return [
          { type, thinking: '' },
          ...deltas('thinking_delta', 'thinking', thinking),
          { type: 'signature_delta', signature },
        ];
      const written = typeof input === 'string' ? input : JSON.stringify(input);
      return [{ type, ...call, input: {} }, ...deltas('input_json_delta', 'partial_json', written)];
    };
    const { output_tokens, output_tokens_details, ...opening } = usage ?? {};
    return [
      {
        type: 'message_start',
        message: { ...message, content: [], usage: { ...opening, output_tokens: output_tokens && 1 } },
      },
      { type: 'ping' },
      ...content
        .map(split)
        .flatMap(([content_block, ...deltas], index) => [
          { type: 'content_block_start', index, content_block },
          ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
          { type: 'content_block_stop', index },
        ]),
      {
        type: 'message_delta',
        delta: { stop_reason, stop_details },
        usage: { input_tokens: null, output_tokens, output_tokens_details },
      },
      { type: 'message_stop' },
    ];
  },
};

export const DIALECTS = [chat, responses, anthropic];
