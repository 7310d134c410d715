import * as z from 'zod';
import { CHANGE_RECORDS } from './change-records.js';
import { PROJECT_RECORDS, WORKSPACE_RECORDS } from './project-records.js';
import { AGENT_RECORDS, RUN_RECORDS, SESSION_RECORDS } from './run-records.js';
import { SUBTASK_EVENTS, WORK_RECORDS } from './subtask-records.js';

/** The fields of each type of record. They are functions so that a short command builds only the schemas that it meets. */
const FIELDS = {
  ...SUBTASK_EVENTS,
  ...WORK_RECORDS,
  ...CHANGE_RECORDS,
  ...RUN_RECORDS,
  ...AGENT_RECORDS,
  ...SESSION_RECORDS,
  ...PROJECT_RECORDS,
  ...WORKSPACE_RECORDS,
};

/** Any record may have these. */
const COMMON = {
  /** The skill run that the record belongs to. */
  run: z.string().optional(),
  /** Marks finished work that will not be done again. It resets the breaker. */
  progress: z.boolean().optional(),
  /** For a record that came from a worker: the number of the item that brought it. */
  item_number: z.number().optional(),
};
const at = z.iso.datetime({ offset: true });

export type RecordType = keyof typeof FIELDS;

type Union = {
  [Type in RecordType]: z.infer<z.ZodObject<{ type: z.ZodLiteral<Type> } & ReturnType<(typeof FIELDS)[Type]>>> &
    z.infer<z.ZodObject<typeof COMMON>>;
};

/** A record as it is appended: any, or one of these types. */
export type NewRecord<Type extends RecordType = RecordType> = Union[Type];
/** A record as it is read. */
export type JournalRecord<Type extends RecordType = RecordType> = NewRecord<Type> & { at: string };

export type SubtaskEvent = NewRecord<keyof typeof SUBTASK_EVENTS>;
export type RunRecord = NewRecord<keyof typeof RUN_RECORDS>;
export type AgentRecord = NewRecord<keyof typeof AGENT_RECORDS>;

export const isSubtaskEvent = (record: NewRecord): record is SubtaskEvent => record.type in SUBTASK_EVENTS;
export const isRunRecord = (record: NewRecord): record is RunRecord => record.type in RUN_RECORDS;
export const isAgentRecord = (record: NewRecord): record is AgentRecord => record.type in AGENT_RECORDS;

const schemas = new Map<string, z.ZodType>();

/** The value is checked and not copied, so fields that a later release has added stay in it. */
export function isJournalRecord(value: unknown): value is JournalRecord {
  const type = (value as { type?: unknown } | null | undefined)?.type;
  if (typeof type !== 'string' || !Object.hasOwn(FIELDS, type)) return false;
  if (!schemas.has(type)) schemas.set(type, z.object({ at, ...COMMON, ...FIELDS[type as RecordType]() }));
  return schemas.get(type)?.validate(value) === true;
}

/** A record of a later release, or one with a damaged field. The logs show it, and nothing acts on it. */
export type UnknownRecord = { type: string; at: string; run?: string };

const envelope = z.lazy(() => z.object({ type: z.string(), at, ...COMMON }));
export const isUnknownRecord = (value: unknown): value is UnknownRecord => envelope.validate(value) === true;
