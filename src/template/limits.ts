import { t } from '../system/language.js';

/** A template is malformed, uses something undefined, gives an operation the wrong value, or passes a limit. */
export class TemplateError extends Error {
  override name = 'TemplateError';
  readonly kind: 'syntax' | 'undefined' | 'value' | 'limit';

  constructor(kind: TemplateError['kind'], message: string) {
    super(message);
    this.kind = kind;
  }
}

export function refuse(message: string): never {
  throw new TemplateError('value', message);
}

const LIMITS = {
  source: [250_000, (most: string) => t`the template is longer than ${most} characters`],
  depth: [200, (most: string) => t`the template or its data is nested more than ${most} levels deep`],
  iterations: [100_000, (most: string) => t`the loops run more than ${most} times`],
  text: [16_000_000, (most: string) => t`a text would be longer than ${most} characters`],
  items: [1_000_000, (most: string) => t`a list would have more than ${most} items`],
  steps: [5_000_000, (most: string) => t`the template takes more than ${most} steps of work`],
} as const;
const CHARACTERS_PER_STEP = 64;

export function enforce(limit: keyof typeof LIMITS, amount: number): void {
  const [most, message] = LIMITS[limit];
  if (amount > most) throw new TemplateError('limit', message(most.toLocaleString('en-US')));
}

// Rendering is synchronous, so all templates can share one set of counters.
const used = { steps: 0, iterations: 0, depth: 0 };

export function resetMeter(): void {
  Object.assign(used, { steps: 0, iterations: 0, depth: 0 });
}

/** Work is counted and not timed, so that a template passes or fails alike on every machine. */
export function spend(steps: number): void {
  used.steps += steps;
  enforce('steps', used.steps);
}

export function spendOnText(length: number): void {
  spend(length / CHARACTERS_PER_STEP);
}

export function spendIterations(count: number): void {
  used.iterations += count;
  enforce('iterations', used.iterations);
}

/** Called before a text is built, so that an oversized one is never allocated. */
export function reserveText(length: number): void {
  enforce('text', length);
  spendOnText(length);
}

export function reserveItems(count: number): void {
  enforce('items', count);
  spend(count);
}

/** One level of any recursion over a template or its data. */
export function descend<T>(inner: () => T): T {
  spend(1);
  enforce('depth', ++used.depth);
  const result = inner();
  used.depth--;
  return result;
}
