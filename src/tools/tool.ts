import * as z from 'zod';
import type { ToolOffer } from '../models/model.js';
import type { Placement } from '../repo/placement.js';
import { describeIssue, FOR_DESCRIBING, parseJson } from '../system/documents.js';
import { Fault } from '../system/errors.js';
import { joinClauses } from '../system/joining.js';
import { t } from '../system/language.js';

export interface Tool extends ToolOffer {
  /** A call saves results, so an agent that has made one may end with an empty reply. */
  savesResults?: boolean;
  /** Whether the call would finish the task. Such a call is held back while the agent has unseen results. */
  endsTask?(args: Record<string, unknown>): boolean;
  /** A skill's steps may call it, but it is not offered to a model: every schema is paid for on every turn. */
  forStepsOnly?: boolean;
  /** What a model gets in its place. A skill's steps keep this one, since they take its result as data. */
  forAgents?: Tool;
  /** Its result is a program's output, which holds timings, and whose end matters as much as its start. */
  runsProgram?: boolean;
  /** The worktree whose files it may change. */
  writesTo?: Placement;
  /** Checks `args` itself. A failure is a thrown error whose message a model or a person can act on. */
  run(args: unknown, signal?: AbortSignal): Promise<string>;
}

/** A list of tools as it is kept on disk. */
export const offersSchema = z.array(
  z.object({ name: z.string(), description: z.string(), parameters: z.record(z.string(), z.unknown()) }),
);

/** The tools of one run, by name. */
export type Toolbox = ReadonlyMap<string, Tool>;

interface Definition<Args> extends Omit<Tool, 'parameters' | 'run'> {
  /** Define it at module level, because building a schema and converting it to JSON Schema are slow. */
  schema: z.ZodType<Args>;
  run(args: Args, signal?: AbortSignal): string | Promise<string>;
}

export function defineTool<Args>({ schema, run, ...traits }: Definition<Args>): Tool {
  return {
    ...traits,
    get parameters() {
      return parametersOf(schema);
    },
    async run(args, signal) {
      signal?.throwIfAborted();
      const parsed = schema.safeParse(fitArguments(args, parametersOf(schema)), FOR_DESCRIBING);
      if (parsed.success) return run(parsed.data, signal);
      const problems = parsed.error.issues.flatMap(describeIssue);
      throw new Fault('permanent', t`${traits.name} was given wrong arguments: ${joinClauses(problems)}`);
    },
  };
}

/** JSON Schemas are made lazily and cached, because each hop builds every tool and uses few. */
const described = new WeakMap<z.ZodType, Tool['parameters']>();

function parametersOf(schema: z.ZodType): Tool['parameters'] {
  const known = described.get(schema);
  if (known) return known;
  const { $schema: _, ...parameters } = z.toJSONSchema(schema, { io: 'input', override: dropBounds });
  described.set(schema, parameters);
  return parameters;
}

/** Bounds cost tokens on every turn. A call that breaks one still gets an error that names it. */
function dropBounds({ jsonSchema }: { jsonSchema: Record<string, unknown> }): void {
  for (const key of ['minimum', 'exclusiveMinimum', 'maximum', 'minLength', 'propertyNames']) delete jsonSchema[key];
}

/**
 * Gives each argument the type that a JSON Schema asks for. Templates render everything to strings, YAML reads `text: 42`
 * as a number, and models send null for what they mean to leave out.
 */
export function fitArguments(args: unknown, parameters: Record<string, unknown>): unknown {
  const given = args ?? {};
  if (typeof given !== 'object' || Array.isArray(given)) return given;
  const properties = (parameters.properties ?? {}) as Record<string, { type?: unknown } | undefined>;
  const fitted = Object.entries(given).map(([key, value]) => [key, fitValue(value, properties[key]?.type)]);
  return Object.fromEntries(fitted.filter(([, value]) => value !== undefined));
}

function fitValue(value: unknown, type: unknown): unknown {
  if (typeof type !== 'string') return value;
  if (value === null) return undefined;
  if (type === 'string') return typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;
  if (typeof value !== 'string') return value;
  if (value.trim() === '') return undefined;
  // Templates print booleans as Python does: `True`.
  const parsed = parseJson(type === 'boolean' ? value.toLowerCase() : value);
  return parsed === undefined ? value : parsed;
}
