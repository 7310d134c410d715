import type { Usage } from '../../models/model.js';
import { jsonIn } from '../../models/reply-json.js';
import { parseJson } from '../../system/documents.js';
import type { AgentPreset, Selector } from '../../workspace/agent-preset.js';

/** What another agent program said, gathered as it prints, since some print far more than can be kept. */
export class AgentOutput {
  answer = '';
  /** Cleared by a later answer, because the program may have tried again by itself. */
  error: string | undefined;
  readonly denied: string[] = [];
  readonly usage: Usage = { input: 0, output: 0 };

  constructor(private readonly layout: AgentPreset['output']) {}

  /** Only for the format that has a document on each line. */
  get onLine(): ((line: string) => void) | undefined {
    return this.layout.format === 'json_lines' ? (line) => this.read(parseJson(line)) : undefined;
  }

  finish(stdout: string): void {
    if (this.layout.format === 'text') this.answer = stdout;
    if (this.layout.format === 'json') this.read(jsonIn(stdout));
  }

  private read(document: unknown): void {
    const { layout, usage } = this;
    const select = (selectors: Selector[]): unknown[] => selectors.flatMap((selector) => selected(document, selector));
    const texts = (selectors: Selector[]): string[] =>
      select(selectors).map((value) => (typeof value === 'string' ? value : JSON.stringify(value)));
    const sum = (selectors: Selector[]): number =>
      select(selectors).reduce<number>((total, value) => total + (typeof value === 'number' ? value : 0), 0);

    const answer = texts(layout.answer);
    if (answer.length > 0) [this.answer, this.error] = [answer.join('\n'), undefined];
    this.error = texts(layout.error).at(-1) ?? this.error;
    this.denied.push(...texts(layout.denied));
    usage.input += sum(layout.input_tokens);
    usage.output += sum(layout.output_tokens);
    const add = (figure: 'cachedInput' | 'cacheWrite' | 'thinking' | 'cost', selectors: Selector[]): void => {
      if (sum(selectors) > 0) usage[figure] = (usage[figure] ?? 0) + sum(selectors);
    };
    add('cachedInput', layout.cached_input_tokens);
    add('cacheWrite', layout.cache_write_tokens);
    add('thinking', layout.thinking_tokens);
    add('cost', layout.cost);
  }
}

function selected(document: unknown, { when, path }: Selector): unknown[] {
  const fits = Object.entries(when).every(([key, wanted]) => valuesAt(document, key).includes(wanted));
  return fits ? valuesAt(document, path) : [];
}

function valuesAt(document: unknown, path: string): unknown[] {
  const step = (values: unknown[], key: string): unknown[] =>
    values.flatMap((value) => {
      if (typeof value !== 'object' || value === null) return [];
      return key === '*'
        ? Object.values(value)
        : Object.hasOwn(value, key)
          ? [(value as Record<string, unknown>)[key]]
          : [];
    });
  return path
    .split('.')
    .reduce(step, [document])
    .filter((value) => value !== null);
}
