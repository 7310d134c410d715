import { isRecord, parseJson } from '../system/documents.js';
import { type Blame, codeOf, Fault, type FaultKind, messageOf } from '../system/errors.js';
import { joinSentences } from '../system/joining.js';
import { t } from '../system/language.js';
import { redact } from '../system/secrets.js';
import { clip, oneLine } from '../system/text.js';
import { addressOf, type Endpoint } from './endpoint.js';
import { Throttled } from './model.js';
import { retryAfterIn, waitNamedIn } from './waits.js';

// Servers use different statuses and codes for these errors, so they are matched by their text.
const TOO_LONG =
  /context[_ ]length[_ ]exceeded|exceed_context_size|maximum (context|prompt|model) length|(exceed|greater than|longer than|larger than)[^.]{0,40}context (size|length|window)|context (size|window) (has been |is )?exceed|context length of only|(prompt|input) (is )?too (long|large)|input token count[^.]{0,40}exceeds|exceed context limit|exceeded model token limit|range of input length|reduce the length of the messages|request too large|max_tokens must be at least 1, got -/i;
const NO_TOOLS =
  /not support (tools|tool (use|call)|function call)|(tools?|tool (use|calling)|function calling).? (is |are )?not (supported|enabled)|no endpoints found that support tool|--jinja|--enable-auto-tool-choice|unsupported param\w*: .?tools/i;
const NO_QUOTA =
  /insufficient[_ ](quota|balance|credits?|funds)|exceeded[_ ](your[_ ])?current[_ ]quota|quota (is |has been )?exhausted|billing[_ ](hard[_ ]limit|not[_ ]active)|credit balance is too low|余额不足/i;
const NEEDS_RESPONSES = /(use|only supported in) \/?v1\/responses/i;
const NEEDS_STREAM = /only supports? stream|for non-streaming calls|streaming is required/i;
const BAD_KEY = /invalid_api_key|api key not valid|incorrect api key/i;
const NO_SUCH_MODEL = /model_not_found|model not exist|not a valid model|invalid model/i;
const FILTERED =
  /content[_ ](filter|policy|management|moderation|exists risk)|flagged|data_inspection_failed|inappropriate content|prohibited_content|敏感内容/i;
/** Statuses that mean the server is down. A 500 or a 504 may be caused by one request. */
const UNAVAILABLE = [502, 503, 529];
const STATED_WINDOW =
  /(?:context (?:length|size|window)|model length|prompt length)(?: is| of)?(?: only)? \(?(\d{3,})/i;
/** A passing limit in the words of a spent quota, as DashScope and Gemini put it. */
const PASSING_QUOTA = /#token-limit|Throttling\.(Allocation|Rate)Quota|PerMinute/;
/** The status that an error would have had, if it had not come after the headers. */
const STATUS_BY_NAME: [RegExp, number][] = [
  [/rate_limit|too_many_requests|resource_exhausted|throttling/i, 429],
  [/overloaded|unavailable|slow_down/i, 529],
  [/authentication_error/, 401],
  [/billing_error/, 402],
  [/permission_error/, 403],
  [/not_found_error/, 404],
  [/invalid_|_policy|image_/, 400],
  [/api_error|server_error|timeout/, 500],
];

/** The server's own no. A request without what it names may pass. */
export class Rejection extends Fault {
  constructor(
    fault: Fault,
    readonly status: number,
    /** The server's words, and the parameter that it points to. */
    readonly said: string,
  ) {
    super(fault.kind, fault.message, fault);
  }
}

/** An answer whose status is not 2xx. */
export function refusalFault(
  answer: { status: number; body: unknown; headers?: Pick<Headers, 'get'> },
  endpoint: Endpoint,
  heading = t`answered ${answer.status}`,
): Fault {
  const { status, body, headers } = answer;
  const text = textOf(body).slice(0, 4000);
  const reason = reasonIn(body);
  const [kind, cure, blame] = diagnose(status, text, endpoint);
  const message = t`${addressOf(endpoint)} ${heading}: ${quoted(reason)}. ${cure}`;
  const retryAfterMs = kind === 'network' ? (retryAfterIn(headers) ?? waitNamedIn(text)) : undefined;
  if (status === 429 && kind === 'network') return new Throttled(message, retryAfterMs);
  const said = `${reason.slice(0, 1000)} ${/"param":"(.*?)"/.exec(text)?.[1] ?? ''}`;
  return new Rejection(new Fault(kind, message, { retryAfterMs, blame }), status, said);
}

/** An error in the middle of a stream, or a response that says it failed. */
export function streamFault(body: unknown, endpoint: Endpoint): Fault {
  return refusalFault({ status: statusIn(body) ?? 500, body }, endpoint, t`broke off its answer`);
}

export function brokenOff(model: string, reason: string): Fault {
  return new Fault('network', t`The server broke off the reply of ${model} (${reason}). Try again later.`);
}

function statusIn(body: unknown): number | undefined {
  if (!isRecord(body)) return undefined;
  const { code, type, status } = isRecord(body.error) ? body.error : body;
  const stated = [code, status].map(Number).find((number) => number >= 400 && number <= 599);
  return stated ?? STATUS_BY_NAME.find(([name]) => name.test(`${code} ${type} ${status}`))?.[1];
}

/** A 200 that is not a completion. Gateways report errors so, once they have sent their headers. */
export function strayBodyFault(body: unknown, endpoint: Endpoint): Fault {
  const text = textOf(body);
  const status = isRecord(body) && body.error ? statusIn(body) : undefined;
  if (status) return refusalFault({ status, body }, endpoint);
  const start = t`${addressOf(endpoint)} answered with something other than a completion: ${quoted(reasonIn(body))}.`;
  if (text.trim() === '') return new Fault('network', t`${start} Try again later.`);
  if (/^\s*<|unexpected endpoint/i.test(text) || !/"(choices|error)"/.test(text)) {
    return new Fault('permanent', joinSentences([start, checkUrl()]));
  }
  const [kind, cure, blame] = diagnose(200, text.slice(0, 4000), endpoint);
  return new Fault(kind, joinSentences([start, cure]), { blame });
}

/** The connection failed or broke off. */
export function connectionFault(error: unknown, endpoint: Endpoint, proxyVariable?: string): Fault {
  let root = error;
  while (root instanceof Error && root.cause) root = root.cause;
  const reason = quoted(messageOf(root) || (codeOf(root) ?? ''));
  const proxy = proxyVariable ? t` ${proxyVariable} names a proxy: check it too, or list the server in NO_PROXY.` : '';
  const message = t`No complete answer came from ${addressOf(endpoint)}: ${reason}. Check that the server is running and that model.base_url (OPENAI_BASE_URL) is right.${proxy}`;
  return new Fault('network', message, { cause: error, blame: 'server' });
}

/** The size of the window, where a `too_long` fault names it. */
export function statedWindow(fault: Fault): number | undefined {
  const tokens = STATED_WINDOW.exec(fault.message)?.[1];
  return tokens ? Number(tokens) : undefined;
}

/** A server's text, redacted, shortened and quoted for an error message. */
export function quoted(text: string): string {
  return text.trim() ? t`"${clip(oneLine(redact(text)), 300)}"` : t`no reason given`;
}

const checkUrl = () => t`Check model.base_url (OPENAI_BASE_URL), which usually ends in /v1.`;

function diagnose(status: number, text: string, endpoint: Endpoint): [FaultKind, string, Blame?] {
  const { model, key, keyVariable, api, settings } = endpoint;
  if (status === 402 || (NO_QUOTA.test(text) && !PASSING_QUOTA.test(text) && waitNamedIn(text) === undefined)) {
    return [
      'permanent',
      t`The account's quota or credit is used up. Add credit, or put another key in ${keyVariable}.`,
    ];
  }
  if (status === 401 || BAD_KEY.test(text)) {
    return ['permanent', key ? t`Check the key in ${keyVariable}.` : t`The server wants a key. Set ${keyVariable}.`];
  }
  if (status === 413 || TOO_LONG.test(text)) {
    return [
      'too_long',
      t`The request is too long for ${model}. Set model.context_tokens to the window that the server really has.`,
    ];
  }
  if (NEEDS_RESPONSES.test(text) && api === 'chat') return ['permanent', t`Set model.api to responses.`];
  if (NEEDS_STREAM.test(text) && settings.stream === false)
    return ['permanent', t`Remove model.stream from the settings.`];
  if (status === 407) return ['permanent', t`The proxy wants a name and a password. Put them in its variable.`];
  if (NO_TOOLS.test(text)) {
    return [
      'permanent',
      t`This work needs tool calls. Choose a model that has them, or turn them on in the server (llama.cpp: --jinja; vLLM: --enable-auto-tool-choice and --tool-call-parser).`,
    ];
  }
  if (status < 500 && status !== 429 && FILTERED.test(text))
    return ['other', t`A content filter refused this request. Use another model for it.`, 'input'];
  if (status === 403) return ['permanent', t`Check that the key in ${keyVariable} may use ${model} from here.`];
  if (status === 404 || status === 405 || NO_SUCH_MODEL.test(text)) {
    const speaks = api === 'chat' ? '' : t`, and speaks the ${api} protocol (model.api)`;
    return [
      'permanent',
      t`Check that the server has a model named ${model} (model.name, OPENCLAW_MODEL)${speaks}. ${checkUrl()}`,
    ];
  }
  if (status === 429)
    return ['network', t`This is a rate limit. A project waits for it, and goes on by itself.`, 'server'];
  if (status >= 500 || status === 408 || status === 409)
    return [
      'network',
      t`If it lasts, look at the server's log or status page.`,
      UNAVAILABLE.includes(status) ? 'server' : undefined,
    ];
  return ['other', t`If it happens again, check that ${model} is a chat model, or try another.`];
}

function textOf(body: unknown): string {
  return typeof body === 'string' ? body : body == null ? '' : JSON.stringify(body);
}

/** The sentence in an error body, wherever this server keeps it. */
function reasonIn(body: unknown): string {
  if (typeof body !== 'object' || body === null) return textOf(body);
  const { error, message, detail, metadata } = (Array.isArray(body) ? (body[0] ?? {}) : body) as Record<
    string,
    unknown
  >;
  // OpenRouter's own message says only that the provider returned an error.
  const raw = isRecord(metadata) && metadata.raw;
  const inner = raw ? (parseJson(textOf(raw)) ?? raw) : (error ?? message ?? detail);
  return inner ? reasonIn(inner) : textOf(body);
}
