import * as z from 'zod';
import { budgetSchema } from '../board/budget.js';
import { plannedSchema } from '../board/subtask.js';
import { isJournalRecord, isSubtaskEvent, type JournalRecord, type RecordType } from '../journal/records.js';
import { checkpointSchema, claimSchema } from '../journal/subtask-records.js';
import { parseJson } from '../system/documents.js';
import { LANGUAGES } from '../system/text.js';
import { pricesSchema } from '../workspace/price-settings.js';

// The messages that cross Redis. Each side validates them as untrusted input.

/** Increased for each incompatible change. */
export const PROTOCOL = 2;
/** For a job with a sandbox. An older worker would drop that key and run it unconfined, and this makes it refuse. */
export const PROTOCOL_WITH_SANDBOX = 3;
/** The limit on a job's files, in each direction. */
export const MAX_CARRIED_BYTES: number = 128 * 1024 * 1024;

const fileName = z.string().regex(/^[^./\\\0][^/\\\0]*$/);
/** A path that cannot escape the folder that it is joined to. */
const path = z.string().refine((text) => !text.includes('\0') && !text.split(/[/\\]/).includes('..'));
const record = z.custom<JournalRecord>(isJournalRecord);

/** The BullMQ job. Its payload is stored under `KEYS.hop(id)`, which expires if the board goes away. */
export const ticketSchema = z.object({ id: z.uuid(), relay: z.uuid(), lockMs: z.number().positive().max(86_400_000) });
export type Ticket = z.infer<typeof ticketSchema>;

/** A subtask's data file, output folder and scratch folder. */
const placeSchema = z.enum(['data', 'output', 'spill']);
export type FileArea = z.infer<typeof placeSchema>;

export const jobSchema = z.object({
  protocol: z.literal([PROTOCOL, PROTOCOL_WITH_SANDBOX]),
  workspace: path,
  project: z.object({ name: fileName, goal: z.string(), language: z.enum(LANGUAGES), budget: budgetSchema }),
  plan: plannedSchema.extend({
    id: fileName,
    session_key: fileName,
    cwd: path,
    reuse_from: z.array(z.object({ id: fileName, session_key: fileName })).optional(),
  }),
  position: z.int(),
  dependencies: z.array(
    plannedSchema.pick({ name: true, fields: true, each: true, records: true }).extend({
      id: fileName,
      is_skipped: z.boolean().optional(),
      part: z.object({ table: z.string(), cells: z.record(z.string(), z.union([z.string(), z.number()])) }).optional(),
    }),
  ),
  checkpoint: checkpointSchema,
  parallel: z.int().min(1),
  sample: z.int().optional(),
  skillDigest: z.string().optional(),
  prices: pricesSchema,
  /** Only copied into the worker's journal, which checks each record when it is read. */
  journal: z.array(z.looseObject({})),
  /** Their contents are stored in the job's hash, by index. A file without `of` is one of the user's. */
  files: z.array(
    z.object({ of: z.object({ id: fileName, place: placeSchema }).optional(), path, isProgram: z.boolean() }),
  ),
});
export type QueuedHop = z.infer<typeof jobSchema>;

/** The events of a subtask that are a hop's to record. The others are the supervisor's and a person's. */
const OF_THE_HOP: RecordType[] = [
  'hop_end',
  'hop_stop',
  'hop_waited',
  'server_wait',
  'notes_read',
  'activity',
  'agent_denied',
];

export function mayComeFromHop(record: JournalRecord): boolean {
  if (record.type === 'model_call') return Math.min(record.input, record.output, record.cost ?? 0) >= 0;
  return OF_THE_HOP.includes(record.type) || !(isSubtaskEvent(record) || record.type === 'data_received');
}

/** What a hop makes, in the order in which it is to be applied. */
export const itemSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('taken'), worker: z.string().max(200) }),
  z.object({
    kind: z.literal('file'),
    place: placeSchema.exclude(['data']),
    path,
    /** Absent for one that was removed. */
    base64: z.string().optional(),
    isProgram: z.boolean().optional(),
  }),
  z.object({ kind: z.literal('memory'), path, text: z.string() }),
  z.object({ kind: z.literal('data'), text: z.string() }),
  z.object({ kind: z.literal('record'), record: record.refine(mayComeFromHop) }),
  z.object({ kind: z.literal('checkpoint'), checkpoint: checkpointSchema }),
  z.object({ kind: z.literal('return'), claim: claimSchema }),
  z.object({ kind: z.literal('needs_board') }),
  z.object({ kind: z.literal('refused'), message: z.string() }),
  z.object({ kind: z.literal('end') }),
]);
export type StreamItem = z.infer<typeof itemSchema>;

/** How many model slots a hop has asked for and has freed since it began. */
const slotCountsSchema = z.object({ asked: z.int(), freed: z.int() });
export type SlotCounts = z.infer<typeof slotCountsSchema>;

/** From a worker: a heartbeat, which may follow new items. An older worker sends no `slots` when it refuses the job. */
export const callSchema = z.object({
  id: z.uuid(),
  worker: z.uuid(),
  call: z.int(),
  slots: slotCountsSchema.default({ asked: 0, freed: 0 }),
});
export type WorkerCall = z.infer<typeof callSchema>;

/** From a relay: everything up to that call is on the board. Each answer holds totals, so losing one is harmless. */
export const answerSchema = z.object({
  id: z.uuid(),
  call: z.int(),
  /** What the project has spent, excluding this hop. */
  spent: z.object({ tokens: z.number(), cost: z.number() }),
  /** The notes added since the job was packed. */
  notes: z.array(z.string()),
  isStopping: z.boolean(),
  /** How many model slots the hop has been given since it began. */
  granted: z.int().default(0),
  /** How many of the project's slots others hold. */
  heldElsewhere: z.int().default(0),
});
export type RelayAnswer = z.infer<typeof answerSchema>;

/** Undefined if the text is not JSON that fits the schema. */
export function decode<T>(schema: z.ZodType<T>, text: string | null | undefined): T | undefined {
  return schema.safeParse(parseJson(text ?? '')).data;
}

/** The heartbeat interval. */
export function beatOf(lockMs: number): number {
  return Math.min(500, lockMs / 5);
}
