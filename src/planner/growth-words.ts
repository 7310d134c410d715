import * as z from 'zod';
import { VERIFY_GOAL } from '../results/claims.js';
import { checkShape } from '../system/documents.js';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { oneLine } from '../system/text.js';
import type { Plan, PlanSubtask } from './plan-file.js';
import type { Goal } from './rule-split.js';

// From a goal in words to a plan that grows. A model fills in a few flat fields, and code writes the rules and bounds.

const USUAL_MAX = 20;
const HIGHEST_MAX = 50;
const ROUNDS = 5;
const NAMES = {
  en: { find: 'find', each: 'each', read: 'read', verify: 'verify' },
  zh: { find: '查找', each: '逐项', read: '阅读', verify: '复核' },
};
/** The model's words may still say "each". */
const ONLY = { en: 'Your subject is only this one: ', zh: '你只负责这一项：' };
const LINKS = {
  en: {
    all: 'List the links.',
    goal: 'List the URL or path of each page or file that this is about: ',
    format: 'One line for each: a dash, then its whole URL or path exactly as it is written, and nothing else.',
  },
  zh: {
    all: '列出其中的链接。',
    goal: '列出下面所指的每个网页或文件的网址或路径：',
    format: '每项一行：一个短横线，然后是原样照抄的完整网址或路径，不写别的。',
  },
};

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

// A small model finds a second step in any goal that it is asked about, so these must be narrow.
const FINDS = String.raw`\b(?:find|list|identify|collect|search|discover|extract|gather|look for|name|pick|which|what)\b`;
const EACH = String.raw`(?: [\w'-]+){0,6} (?:each|every one|all of them|them all|one by one)\b`;
/** Work that takes more than the reading that found the thing. */
const WORKS =
  'research|investigate|audit|review|examine|analy[sz]e|study|look (?:up|into)|evaluate|assess|write|draft|plan';
/** Code or the reader of a source does these, with no subtask for each thing. */
const TALLIES = 'count|tally|rank|sort|label|tag|classify|categori[sz]e|say|tell|give|show|list|put|add|note|compare';

const GOES_ON = anyOf(
  new RegExp(
    String.raw`${FINDS}.*(?:\b(?:then|afterwards),? (?!(?:${TALLIES})\b)\w+|(?:\band|[,;.?]) (?:${WORKS}))${EACH}`,
  ),
  new RegExp(
    String.raw`\bfor (?:each|every)\b.*\b(?:find|found|mention(?:s|ed)?|list(?:s|ed)?|name[sd]?)\b.*\b(?:${WORKS})\b`,
  ),
  /\b(?:read|open|follow|visit|fetch|summari[sz]e)\b.*\b(?:links? (?:to|in|on|from)|linked|urls? (?:in|on|from)|points? to)\b/,
  /\b(?:read|open|follow|visit|fetch) (?:each|every|all|the)(?: of)?(?: the| its| their)? (?:links?|urls?)\b/,
  /(?:找|列|搜).*(?:然后|再|并|接着).*(?:每|逐|分别).*(?:调研|研究|审查|分析|评估|写|读)/,
  /(?:读|打开|访问).*(?:链接|网址)|(?:链接|网址).*(?:阅读|打开|访问)/,
);
const REPEATS = anyOf(
  /\bkeep (?:on )?(?:look|search|go|try|digg)ing\b|\buntil\b.*\b(?:no(?:thing)? (?:more|new|else|further)|any ?more)\b/,
  /直到.*(?:没有|不再|找不到)|反复(?:查|找|搜)/,
);
const VERIFIES = anyOf(
  /\b(?:(?:double|fact|cross|re)[- ]?check|second opinion)/,
  /(?:\b(?:and|then)|[,;.]) (?:verify|confirm|validate)\b|\bcheck\b.*\bagainst (?:the|its|their) (?:source|text|original)/,
  /复核|(?:并|再|然后|，).{0,4}(?:核实|核对|查证)/,
);
/** It asks for a verifier, and is no second step. */
const CHECK_OF_EACH = /\b(?:(?:double|fact|cross|re)[- ]?check|verify) (?:each|every one|all of them|them all)\b/gi;
const NOT_VERIFIES =
  /(?:n[’']t|\b(?:not|never|without|no need to|no)) (?:double|fact|cross|re|second)|(?:不|无需|不用|不必|不要)(?:复核|核实|核对)/i;

const goesOn = (goal: string): boolean => GOES_ON.test(oneLine(goal).replace(CHECK_OF_EACH, ''));

/** Only a goal with such words pays for the question. */
export const mayGrow = (goal: string): boolean => goesOn(goal) || REPEATS.test(goal);

export const wantsVerifier = (goal: string): boolean => VERIFIES.test(goal) && !NOT_VERIFIES.test(goal);

/** A small model takes "research each" for opening each, so the goal itself must speak of something to open. */
const OPENS =
  /\b(?:link(?:s|ed)?|urls?|(?:web ?)?(?:page|site)s?|files?|paths?|read|open|visit|fetch)\b|链接|网址|网页|文件|打开|阅读/i;

const SAYS_LINKS = /\b(?:link(?:s|ed)?|urls?)\b|链接|网址/i;
/** The target of a Markdown link that is no picture, anchor or mail address, or else a bare URL. */
const LINK = [
  String.raw`(?<=(?<!!)\[[^\[\]]*\]\()(?!#|mailto:)(?:[^\s()]|\([^\s()]*\))+`,
  String.raw`(?<!\]\()https?://[^\s<>"\]|，。]*[^\s<>"\]|，。.,;:!?)]`,
].join('|');

/** The keys are in the order in which each decision helps with the next. */
const growthSchema = z.object({
  find: z.string(),
  next: z.string(),
  kind: z.enum(['none', 'each', 'open']),
  max: z.int(),
});

const { $schema: _, ...jsonSchema } = z.toJSONSchema(growthSchema);
export const GROWTH_SCHEMA: Record<string, unknown> = jsonSchema;

/** Without structured output, a model leaves out what is empty. */
const replySchema = growthSchema.extend({ next: z.string().default(''), max: z.int().catch(0) });

export type Grown = Pick<Plan, 'aggregate' | 'synthesis' | 'subtasks'>;

/** Undefined if the goal needs no rule. An `InputError` says what the model has to mend. */
export function grownPlan(reply: unknown, { text, sources, language }: Goal): Grown | undefined {
  const chosen = checkShape(replySchema, reply, t`The plan`);
  const kind = goesOn(text) ? chosen.kind : 'none';
  const repeat = REPEATS.test(text) ? { until: 'nothing_new' as const, max: ROUNDS } : undefined;
  if (kind === 'none' && !repeat) return undefined;
  // A model's words go into a template, and must not be one.
  const [find = '', next = ''] = [chosen.find, chosen.next].map((words) => words.replace(/\{(?=[{%#])/g, '{ ').trim());
  if (!find || (kind !== 'none' && !next))
    throw new InputError(t`The plan needs words in "${find ? 'next' : 'find'}".`);
  const names = NAMES[language];
  const max = chosen.max > 0 ? Math.min(chosen.max, HIGHEST_MAX) : USUAL_MAX;
  const finder: PlanSubtask = {
    name: names.find,
    goal: find,
    ...(sources.length > 0 && { skill: 'extract', sources: sources.map((source) => ({ source })), resources: [] }),
    ...(repeat && { repeat }),
  };
  if (kind === 'none') return { aggregate: 'rank', subtasks: withVerifier([finder], { text, language }) };
  const ending = { aggregate: 'concat', synthesis: true } as const;
  if (kind === 'open' && OPENS.test(text)) {
    const sources_from = [{ from: names.find, max }];
    const reader = { name: names.read, goal: next, skill: 'extract', sources_from, resources: [] };
    // Asked to copy links, a small model makes some up.
    const links =
      sources.length > 0 && SAYS_LINKS.test(text)
        ? { ...finder, goal: LINKS[language].all, skill: 'harvest', input: LINK, repeat: undefined }
        : { ...finder, goal: LINKS[language].goal + find, format: LINKS[language].format };
    return { ...ending, subtasks: [links, ...withVerifier([reader], { text, language })] };
  }
  // Only the finder reads sources. It is checked first, so that nothing is spent on what it made up.
  const finding = withVerifier([finder], { text, language });
  const member = {
    name: names.each,
    goal: `${next} ${ONLY[language]}"{{ thing }}"{{ (" (" + thing.note + ")") if thing.note }}`,
    for_each: { thing: { from: (finding.at(-1) as PlanSubtask).name, max } },
    resources: [],
  };
  return { ...ending, subtasks: [...finding, member] };
}

/** Adds a second opinion on those that read sources, if the goal asks for one. */
export function withVerifier(subtasks: PlanSubtask[], goal: Pick<Goal, 'text' | 'language'>): PlanSubtask[] {
  const verify = subtasks.filter((one) => one.sources?.length || one.sources_from).map(({ name }) => name);
  if (verify.length === 0 || !wantsVerifier(goal.text)) return subtasks;
  let name = NAMES[goal.language].verify;
  while (subtasks.some((one) => one.name === name)) name += '-all';
  const checked = (other: string): string => (verify.includes(other) ? name : other);
  const others = subtasks.map((one) =>
    // A subtask that is itself checked cannot wait for the check.
    one.depends_on && !verify.some((read) => needs(subtasks, read, one.name))
      ? { ...one, depends_on: one.depends_on.map(checked) }
      : one,
  );
  return [...others, { name, goal: VERIFY_GOAL, verify }];
}

function needs(subtasks: PlanSubtask[], name: string, other: string): boolean {
  const all = new Set([name]);
  for (const one of all) for (const next of subtasks.find((task) => task.name === one)?.depends_on ?? []) all.add(next);
  return all.has(other);
}
