import * as z from 'zod';

export const TAGS = ['autopilot', 'done', 'partial', 'blocked', 'need_user'] as const;
export type Tag = (typeof TAGS)[number];

export const checkpointSchema = z.object({ completed: z.number(), total: z.number(), next: z.string() });
export type Checkpoint = z.infer<typeof checkpointSchema>;

/** What a subagent says when its hop ends. It is a claim until the supervisor has judged it. */
export const returnSchema = checkpointSchema.extend({
  tag: z.enum(TAGS),
  files: z.array(z.string()),
  proof: z.string().optional(),
});
export type Return = z.infer<typeof returnSchema>;

/** `Need User`, `[done]` and `` `done` `` are tags too. */
export function parseTag(text: string): Tag | undefined {
  const word = text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\(.*\)\s*$/, '')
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

const PROOF_PARTS = {
  channel: 'channel|目标渠道|渠道',
  message_id: 'message[_ ]?id|object[_ ]?id|消息 ?id',
  location: 'location|人类可查位置|位置',
};

/** The parts of `channel=…; message_id=…; location=…` that a proof lacks. */
export function missingProof(proof = ''): string[] {
  const fields = proof.normalize('NFKC').split(/;|,(?=\s*[\p{L}_ ]+=)/u);
  const lacks = (names: string): boolean =>
    !fields.some((field) => !isNothing(new RegExp(`^\\s*(?:${names})\\s*[=:](.*)`, 'i').exec(field)?.[1] ?? ''));
  return Object.entries(PROOF_PARTS).flatMap(([part, names]) => (lacks(names) ? [part] : []));
}
