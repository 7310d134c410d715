import * as z from 'zod';
import { type Blame, codeOf, Fault, type FaultKind, messageOf } from '../system/errors.js';
import { redact } from '../system/secrets.js';
import { clip, oneLine } from '../system/text.js';
import { addressOf, type Endpoint } from './endpoint.js';
import { Throttled } from './model.js';

// Servers use different statuses and codes for these errors, so they are matched by their text.
const TOO_LONG =
  /context[_ ]length[_ ]exceeded|exceed_context_size|maximum (context|prompt|model) length|(exceed|greater than|longer than|larger than)[^.]{0,40}context (size|length|window)|context (size|window) (has been |is )?exceed|context length of only|(prompt|input) (is )?too (long|large)|input token count[^.]{0,40}exceeds|exceeded model token limit|range of input length|reduce the length of the messages|request too large|max_tokens must be at least 1, got -/i;
const NO_TOOLS =
  /not support (tools|tool (use|call)|function call)|(tools?|tool (use|calling)|function calling).? (is |are )?not (supported|enabled)|no endpoints found that support tool|--jinja|--enable-auto-tool-choice|unsupported param\w*: .?tools/i;
const NO_QUOTA =
  /insufficient[_ ](quota|balance|credits?|funds)|exceeded[_ ](your[_ ])?current[_ ]quota|quota (is |has been )?exhausted|billing[_ ](hard[_ ]limit|not[_ ]active)|credit balance is too low|余额不足/i;
const BAD_KEY = /invalid_api_key|api key not valid|incorrect api key/i;
const NO_SUCH_MODEL = /model_not_found|model not exist|not a valid model|invalid model/i;
const FILTERED =
  /content[_ ](filter|policy|management|moderation|exists risk)|flagged|data_inspection_failed|inappropriate content|prohibited_content|敏感内容/i;
/** Statuses that mean the server is down. A 500 or a 504 may be caused by one request. */
const UNAVAILABLE = [502, 503, 529];
const STATED_WINDOW =
  /(?:context (?:length|size|window)|model length|prompt length)(?: is| of)?(?: only)? \(?(\d{3,})/i;
const HOUR_MS = 60 * 60 * 1000;

/** An answer whose status is not 2xx. */
export function refusalFault(
  answer: { status: number; body: unknown; headers?: Pick<Headers, 'get'> },
  endpoint: Endpoint,
): Fault {
  const { status, body, headers } = answer;
  const [kind, cure, blame] = diagnose(status, textOf(body).slice(0, 4000), endpoint);
  const message = `${addressOf(endpoint)} answered ${status}: ${quoted(reasonIn(body))}. ${cure}`;
  const retryAfterMs = kind === 'network' ? retryAfterIn(headers) : undefined;
  if (status === 429 && kind === 'network') return new Throttled(message, retryAfterMs);
  return new Fault(kind, message, { retryAfterMs, blame });
}

/** A 200 that is not a completion. Gateways report errors so, once they have sent their headers. */
export function strayBodyFault(body: unknown, endpoint: Endpoint): Fault {
  const text = textOf(body);
  const status = z.object({ error: z.object({ code: z.coerce.number().min(400).max(599) }) }).safeParse(body);
  if (status.success) return refusalFault({ status: status.data.error.code, body }, endpoint);
  const start = `${addressOf(endpoint)} answered with something other than a completion: ${quoted(reasonIn(body))}.`;
  if (text.trim() === '') return new Fault('network', `${start} Try again later.`);
  if (/^\s*<|unexpected endpoint/i.test(text) || !/"(choices|error)"/.test(text)) {
    return new Fault('permanent', `${start} ${CHECK_URL}`);
  }
  const [kind, cure, blame] = diagnose(200, text.slice(0, 4000), endpoint);
  return new Fault(kind, `${start} ${cure}`, { blame });
}

/** The connection failed or broke off. */
export function connectionFault(error: unknown, endpoint: Endpoint): Fault {
  let root = error;
  while (root instanceof Error && root.cause) root = root.cause;
  const reason = quoted(messageOf(root) || (codeOf(root) ?? ''));
  const message = `No complete answer came from ${addressOf(endpoint)}: ${reason}. Check that the server is running and that model.base_url (OPENAI_BASE_URL) is right.`;
  return new Fault('network', message, { cause: error, blame: 'server' });
}

/** The size of the window, where a `too_long` fault names it. */
export function statedWindow(fault: Fault): number | undefined {
  const tokens = STATED_WINDOW.exec(fault.message)?.[1];
  return tokens ? Number(tokens) : undefined;
}

/** A server's text, redacted, shortened and quoted for an error message. */
export function quoted(text: string): string {
  return text.trim() ? `"${clip(oneLine(redact(text)), 300)}"` : 'no reason given';
}

const CHECK_URL = 'Check model.base_url (OPENAI_BASE_URL), which usually ends in /v1.';

function diagnose(status: number, text: string, { model, key, keyVariable }: Endpoint): [FaultKind, string, Blame?] {
  // Gemini's per-minute limit reads like an exhausted quota, but has a retry time.
  if (status === 402 || (NO_QUOTA.test(text) && !/retry in \d/i.test(text))) {
    return ['permanent', `The account's quota or credit is used up. Add credit, or put another key in ${keyVariable}.`];
  }
  if (status === 401 || BAD_KEY.test(text)) {
    return ['permanent', key ? `Check the key in ${keyVariable}.` : `The server wants a key. Set ${keyVariable}.`];
  }
  if (status === 413 || TOO_LONG.test(text)) {
    return [
      'too_long',
      `The request is too long for ${model}. Set model.context_tokens to the window that the server really has.`,
    ];
  }
  if (NO_TOOLS.test(text)) {
    return [
      'permanent',
      `This work needs tool calls. Choose a model that has them, or turn them on in the server (llama.cpp: --jinja; vLLM: --enable-auto-tool-choice and --tool-call-parser).`,
    ];
  }
  if (status < 500 && status !== 429 && FILTERED.test(text))
    return ['other', 'A content filter refused this request. Use another model for it.', 'input'];
  if (status === 403) return ['permanent', `Check that the key in ${keyVariable} may use ${model} from here.`];
  if (status === 404 || status === 405 || NO_SUCH_MODEL.test(text)) {
    return ['permanent', `Check that the server has a model named ${model} (model.name, OPENCLAW_MODEL). ${CHECK_URL}`];
  }
  if (status === 429) return ['network', 'This is a rate limit. If it keeps coming, lower model.parallel.', 'server'];
  if (status >= 500 || status === 408 || status === 409)
    return [
      'network',
      "If it lasts, look at the server's log or status page.",
      UNAVAILABLE.includes(status) ? 'server' : undefined,
    ];
  return ['other', `If it happens again, check that ${model} is a chat model, or try another.`];
}

function textOf(body: unknown): string {
  return typeof body === 'string' ? body : body == null ? '' : JSON.stringify(body);
}

/** The sentence in an error body, wherever this server keeps it. */
function reasonIn(body: unknown): string {
  if (typeof body !== 'object' || body === null) return textOf(body);
  const { error, message, detail } = (Array.isArray(body) ? (body[0] ?? {}) : body) as Record<string, unknown>;
  const inner = error ?? message ?? detail;
  return inner ? reasonIn(inner) : textOf(body);
}

/** The wait that a server asks for, up to an hour. */
export function retryAfterIn(headers: Pick<Headers, 'get'> | undefined): number | undefined {
  const after = headers?.get('retry-after') || 'none';
  const waitMs = [
    Number(headers?.get('retry-after-ms') || 'none'),
    Number(after) * 1000,
    Date.parse(after) - Date.now(),
  ].find(Number.isFinite);
  return waitMs === undefined ? undefined : Math.min(Math.max(0, waitMs), HOUR_MS);
}
