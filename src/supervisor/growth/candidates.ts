import type { Planned, PlannedSubtask, Rule } from '../../board/subtask.js';
import { combinations } from '../../planner/for-each.js';
import { commandsOf, isCode, unsafeIn } from '../../planner/rules/programs.js';
import { fillTexts, hasTags, type Texts, variablesOf } from '../../planner/rules/templates.js';
import { baseOf, filesIfAny, fullLocationIn } from '../../planner/sources.js';
import { type FoundSource, withTargets } from '../../planner/write-to.js';
import { digestOf } from '../../system/digest.js';
import { t } from '../../system/language.js';
import { clip, oneLine } from '../../system/text.js';
import { TemplateError } from '../../template/template.js';
import { type Finding, findingsIn } from './findings.js';
import type { Candidate } from './next-growth.js';
import type { Places } from './places.js';

const LONGEST_VALUE = 10_000;
const LONGEST_LABEL = 200;
const OPTION = /^-*[\w-]+=/;

type Objection = ReturnType<Candidate['objection']>;

/** What a finding adds to the template. */
export interface Filling {
  texts: Texts & Pick<Planned, 'variables' | 'target'>;
  readonly sources: FoundSource[];
}

export interface Found extends Candidate {
  filling(): Filling;
}

export interface Bounds {
  rule: Rule;
  places: Places;
  /** Its skill runs programs, to which it may hand a variable. */
  skillRunsPrograms: boolean;
}

/** Each finding once. Nothing is rendered or looked up for those that have a member already. */
export function candidatesOf(finders: PlannedSubtask[], bounds: Bounds): Found[] {
  const { variable, field, lists = {}, template, sources } = bounds.rule;
  const used = variable ? variablesOf([template, sources], variable) : [];
  const candidates = new Map<string, Found>();
  for (const finding of findingsIn(finders, { field, isSource: !variable })) {
    const fields = used.map((name) => [name, finding.fields.get(name.slice(variable?.length)) ?? '']);
    for (const others of combinations(lists)) {
      const identity = JSON.stringify([finding.identity, others]);
      // Two items of one name are one thing, whatever their notes say. Two records that differ are not.
      const same = finding.isRecord ? identity + JSON.stringify(fields) : identity;
      if (candidates.has(same)) continue;
      const variables = { [variable ?? '']: finding.value, ...others, ...Object.fromEntries(fields) };
      let made: Made | undefined;
      const make = (): Made => (made ??= variable ? member(variables, bounds) : source(finding, bounds));
      candidates.set(same, {
        key: digestOf(JSON.stringify(variables)).slice(0, 12),
        identity,
        label: clip(oneLine([finding.value, ...Object.values(others)].join(', ')), LONGEST_LABEL),
        size: variable ? undefined : () => make().sources.length,
        objection: () => make().objection,
        filling: make,
      });
    }
  }
  return [...candidates.values()];
}

type Made = Filling & { objection: Objection };

const refused = (reason: string): Made => ({ texts: {}, sources: [], objection: { reason, isRefused: true } });

function source({ value }: Finding, { places }: Bounds): Made {
  if (value.length > LONGEST_VALUE || value.includes('\0')) return refused(t`is no path or URL`);
  const located = places.found(value);
  return {
    texts: {},
    objection: located.objection ? { reason: located.objection } : undefined,
    get sources() {
      return located.sources;
    },
  };
}

function member(variables: Record<string, string>, { rule, places, skillRunsPrograms }: Bounds): Made {
  const values = Object.values(variables);
  if (values.some((value) => value.length > LONGEST_VALUE || value.includes('\0')))
    return refused(t`has a zero byte, or over ${LONGEST_VALUE} characters`);
  const problems: string[] = [];
  const texts = fillTexts(rule.template, variables, (problem) => problems.push(problem));
  const reasons: (string | undefined)[] = [];
  const filled = commandsOf(texts);
  for (const [index, argv] of commandsOf(rule.template).entries()) {
    const made = filled[index] ?? [];
    const unsafe = unsafeIn(argv, made, values);
    if (unsafe) return refused(unsafe);
    for (const [at, word] of argv.entries()) {
      if (!hasTags(word)) continue;
      const argument = made[at] ?? '';
      // The argument is a path if the template made it one, and a value may be one by itself.
      if (!isCode(argv, at)) reasons.push(places.objectionTo(argument.replace(OPTION, ''), word.replace(OPTION, '')));
      for (const value of values) if (value && argument.includes(value)) reasons.push(places.objectionTo(value));
    }
  }
  if (rule.template.write_to && values.some((value) => /(^|\/)\.[^./]/.test(value)))
    reasons.push(t`would name a hidden file`);
  if (skillRunsPrograms && values.some((value) => /^-\S/.test(value))) reasons.push(t`could be taken for an option`);
  try {
    const located = rule.sources
      .filter(({ location }) => hasTags(location))
      .map((one) => places.filled(one, variables));
    const reason = [...reasons, ...located.map(({ objection }) => objection)].find(Boolean);
    const sourcesOf = (): FoundSource[] => located.flatMap(({ sources }) => sources);
    const probe = { ...texts, name: '', goal: '', variables };
    const sample = rule.sources.length > 0 ? [{ location: '/found/x', base: '/found' }] : [];
    withTargets(probe, sample, rule.template.cwd, (problem) => problems.push(problem));
    if (problems[0]) return refused(t`does not fit the template (${problems[0]})`);
    return {
      texts: { ...texts, variables },
      objection: reason ? { reason } : undefined,
      get sources() {
        return sourcesOf();
      },
    };
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    return refused(t`does not fit the template (${error.message})`);
  }
}

/** The sources that every member has, as they are now. One that has gone stays, and becomes a gap. */
export function fixedSources({ sources, variable, template }: Rule): FoundSource[] {
  return sources
    .filter(({ location }) => !variable || !hasTags(location))
    .flatMap((written) => {
      const files = filesIfAny(written.location, template.cwd);
      const base = baseOf(written.location, template.cwd);
      return (files.length > 0 ? files : [fullLocationIn(template.cwd, written.location)]).map((location) => ({
        ...written,
        location,
        base,
      }));
    });
}
