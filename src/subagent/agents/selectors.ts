import type { Usage } from '../../models/model.js';
import { parseJson } from '../../system/documents.js';
import type { Figures, Selector } from '../../workspace/agent-preset.js';

/** Fields of a tool call that do not say what it is about. */
const BESIDE_THE_POINT = /(^|_)(id|type|status|content|description|output|string|diff)$|^(old|new)Text$/;

/** What the selectors find, with anything but text as JSON. */
export function textsIn(document: unknown, selectors: Selector[]): string[] {
  return found(document, selectors, (value) => (typeof value === 'string' ? value : JSON.stringify(value)));
}

/** The same for a person to read: of an object, only the texts in it. */
export function gistsIn(document: unknown, selectors: Selector[]): string[] {
  return found(document, selectors, gistOf).filter(Boolean);
}

export function numbersIn(document: unknown, selectors: Selector[]): number[] {
  return selectors
    .flatMap((selector) => selected(document, selector))
    .filter((value): value is number => typeof value === 'number' && value >= 0);
}

/** Undefined if the document has none of the figures. */
export function usageIn(document: unknown, figures: Figures): Usage | undefined {
  const sum = (selectors: Selector[]): number => numbersIn(document, selectors).reduce((a, b) => a + b, 0);
  const usage = {
    input: sum(figures.input_tokens),
    output: sum(figures.output_tokens),
    cachedInput: sum(figures.cached_input_tokens),
    cacheWrite: sum(figures.cache_write_tokens),
    thinking: sum(figures.thinking_tokens),
    cost: sum(figures.cost) || undefined,
  };
  return usage.input + usage.output > 0 || usage.cost ? usage : undefined;
}

function found(document: unknown, selectors: Selector[], asText: (value: unknown) => string): string[] {
  return selectors.flatMap((selector) =>
    selected(document, selector).flatMap((value) => {
      if (selector.like === undefined) return asText(value);
      const [whole, group = whole] = new RegExp(selector.like).exec(asText(value)) ?? [];
      return group ?? [];
    }),
  );
}

function gistOf(value: unknown): string {
  if (typeof value !== 'object' || value === null) return typeof value === 'string' ? value : '';
  return Object.entries(value)
    .filter(([key]) => !BESIDE_THE_POINT.test(key))
    .map(([key, part]) => (key.startsWith('/') ? key : gistOf(part)))
    .filter(Boolean)
    .join(' ');
}

function selected(document: unknown, { when, path }: Selector): unknown[] {
  const fits = Object.entries(when).every(([key, wanted]) => valuesAt(document, key).includes(wanted));
  return fits ? valuesAt(document, path) : [];
}

/** A path may go on into a text that holds JSON, as a tool call's arguments do. */
function valuesAt(document: unknown, path: string): unknown[] {
  const step = (values: unknown[], key: string): unknown[] =>
    values.flatMap((written) => {
      const value = typeof written === 'string' && written.startsWith('{') ? parseJson(written) : written;
      if (typeof value !== 'object' || value === null) return [];
      if (key === '*') return Object.values(value);
      return Object.hasOwn(value, key) ? [(value as Record<string, unknown>)[key]] : [];
    });
  return path
    .split('.')
    .reduce(step, [document])
    .filter((value) => value !== null);
}
