import type { MERGE_MODES, STEP_KINDS } from '../journal/run-records.js';
import type { Clarify } from './clarify.js';
import type { Entrypoint } from './entrypoint.js';

export type StepKind = (typeof STEP_KINDS)[number];

/** The keys of `with` that hold a prompt's task, in the order that it shows them. */
export const TASK_KEYS = ['task', 'prompt', 'text', 'input'];

export type MergeMode = (typeof MERGE_MODES)[number];

/** Taken when its condition holds, or when the step's output is its label. With neither, it is always taken. */
export interface StepRoute {
  when?: string;
  label?: string;
  to: string[];
}

interface StepControl {
  id: string;
  dependsOn: string[];
  when?: string;
  /** Templates, without the keys that are settings. */
  with: Record<string, unknown>;
  routes: StepRoute[];
  onFailure?: string;
  continueOnError: boolean;
  timeoutSeconds?: number;
  maxAttempts: number;
  backoffMs: number;
  choices: string[];
  /** The output must be a JSON object with these keys. */
  requiredProperties?: string[];
  hasSideEffect: boolean;
  /** Undefined allows every tool. */
  toolAllowlist?: string[];
}

/** A step that hands its work to a standard skill: the first alternative whose condition holds, else `skill`. */
interface Delegation {
  skill: string;
  alternatives: { when?: string; skill: string }[];
}

export type KindFields =
  | ({ kind: 'agent'; maxTurns?: number } & Delegation)
  | ({ kind: 'skill_exec'; entrypoint: Partial<Entrypoint>; maxTurns?: number } & Delegation)
  | { kind: 'llm_chat'; maxTokens?: number; temperature?: number }
  | { kind: 'llm_classify'; maxTokens?: number; temperature?: number }
  | { kind: 'tool_call'; tool: string; args: Record<string, unknown> }
  | { kind: 'user_input'; clarify: Clarify }
  | { kind: 'fan_out'; iterable: string | unknown[]; template: Step; maxConcurrency: number; merge: MergeMode };

/** A step, normalised from either dialect. */
export type Step = StepControl & KindFields;
export type StepOf<Kind extends StepKind> = Step & { kind: Kind };

/** The step that does the work: a fan-out's template, and otherwise the step itself. */
export function workingStep(step: Step): Step {
  return step.kind === 'fan_out' ? step.template : step;
}

/** The skills that a step, or its children, may hand work to. */
export function skillsOf(step: Step): string[] {
  if (step.kind === 'fan_out') return skillsOf(step.template);
  return 'skill' in step ? [step.skill, ...step.alternatives.map(({ skill }) => skill)] : [];
}

/** A copy with every string, however deep, passed through `change`. */
export function mapStrings(
  value: unknown,
  change: (text: string, path: PropertyKey[]) => string,
  path: PropertyKey[] = [],
): unknown {
  if (typeof value === 'string') return change(value, path);
  if (Array.isArray(value)) return value.map((item, index) => mapStrings(item, change, [...path, index]));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, mapStrings(item, change, [...path, key])]),
  );
}
