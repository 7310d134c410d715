import type * as z from 'zod';
import { type checkpointSchema, type claimSchema, TAGS } from '../journal/subtask-records.js';
import { t } from '../system/language.js';

export type Tag = (typeof TAGS)[number];

export type Checkpoint = z.infer<typeof checkpointSchema>;

/** What a subagent says when its hop ends. It is a claim until the supervisor has judged it. */
export type Return = Omit<z.infer<typeof claimSchema>, 'cause' | 'wake_at'>;

/** `Need User`, `[done]` and `` `done` `` are tags too. */
export function parseTag(text: string): Tag | undefined {
  const word = text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\([^()]*\)\s*$/, '')
    .replace(/[^\p{L}]/gu, '');
  return TAGS.find((tag) => tag.replace('_', '') === word);
}

/** `3/10`, as in `completed`. */
export function parseFraction(text: string): { completed: number; total: number } | undefined {
  const [, completed, total] = /(?<!\d)(\d{1,15})\s*(?:\/|of)\s*(\d{1,15}|[N?])/i.exec(text.normalize('NFKC')) ?? [];
  return completed === undefined ? undefined : { completed: Number(completed), total: Number(total) || 0 };
}

/** The ways that people and models say that a field is empty. */
export function isNothing(text: string): boolean {
  return /^[[(（`]?(|null|none|nil|n\/a|无|暂无|没有|-|—)[\])）`]?[.。]?$/i.test(text.trim());
}

const PROOF_LABELS = {
  channel: '(?:target[_ ])?channel(?:[_ ]id)?|目标渠道|渠道',
  message_id: '(?:message|object)[_ -]?id|消息 ?id',
  location: 'location|人类可查位置|位置',
  screenshot: 'screenshot|截图(?:描述)?',
};
const ANY_LABEL = `(?:${Object.values(PROOF_LABELS).join('|')})\\s*[=:]`;
const FIELD_START = new RegExp(`(?:^|[;,\\s])(?:[-*] )?(?=${ANY_LABEL})`, 'i');
const MAX_PROOF_LENGTH = 10_000;

/** Words that say that it went out, or stand where a value should be. A value needs something besides. */
const HOLLOW = new RegExp(
  '(?<![\\w#@/:.-])(?:sent|delivered|posted|done|ok|okay|yes|true|success(?:ful(?:ly)?)?|already|it|was|has|been|the|' +
    'at|of|see|above|none|null|nil|undefined|n/a|no|not|available|unknown|tbd|todo|pending|x{2,}|taken|' +
    'channel|message|(?:message|object)?[_ ]?id|location|screenshot)(?![\\w/])|' +
    '已经?|发送|发出|上屏|交付|送达|推送|完成|成功|消息|未知|待定|暂无|没有|无|见上|截图|或|了',
  'gi',
);
const TIME =
  /(?:\d{4}[-/.年]\d{1,2}[-/.月]\d{1,2}日?[ T]*)?\d{1,2}(?::\d\d){1,2}(?: ?[ap]m\b|z\b)?|\d{1,2}[点时]\d{0,2}分?/i;

/**
 * The parts of `channel=…; message_id=…; location=…` that a proof lacks. Where a channel has no ids,
 * `screenshot=` with its time and what it shows takes the place of `message_id`.
 */
export function missingProof(proof = ''): string[] {
  const fields = proof.slice(0, MAX_PROOF_LENGTH).normalize('NFKC').split(FIELD_START);
  const valuesOf = (part: keyof typeof PROOF_LABELS): string[] =>
    fields.flatMap((field) => new RegExp(`^(?:${PROOF_LABELS[part]})\\s*[=:]([^;]*)`, 'i').exec(field)?.[1] ?? []);
  const ids = valuesOf('message_id');
  const isScreenshot = (value: string): boolean => new RegExp(PROOF_LABELS.screenshot, 'i').test(value);
  const screenshots = [...valuesOf('screenshot'), ...ids.filter(isScreenshot)];
  const hasId =
    ids.some((value) => !isScreenshot(value) && saysSomething(value)) ||
    screenshots.some((value) => TIME.test(value) && saysSomething(value.replace(TIME, ' ')));
  return [
    ...(valuesOf('channel').some(saysSomething) ? [] : ['channel']),
    ...(hasId ? [] : [screenshots.length > 0 ? t`the screenshot's time or what it shows` : 'message_id']),
    ...(valuesOf('location').some(saysSomething) ? [] : ['location']),
  ];
}

function saysSomething(value: string): boolean {
  return /[\p{L}\p{N}]/u.test(value.replace(HOLLOW, ''));
}
