import * as z from 'zod';
import { MERGE_MODES, STEP_KINDS } from '../journal/run-records.js';
import { isRecord } from '../system/documents.js';
import { t } from '../system/language.js';
import { checkTemplates } from './check-templates.js';
import { clarifySchema } from './clarify.js';
import { type Entrypoint, entrypointSchema, parseModeSchema } from './entrypoint.js';
import type { SkillFindings } from './findings.js';
import { flag, mapOf, seconds, text, textList, withAliases, wordOf } from './spellings.js';
import { type KindFields, type Step, type StepKind, type StepRoute, TASK_KEYS } from './step.js';

const ALIASES = {
  type: 'kind',
  route: 'routes',
  output_schema: 'output_contract',
  skill_exec_entrypoint: 'entrypoint',
  skill_exec_args: 'args',
  skill_exec_stdin: 'stdin',
  skill_exec_cwd: 'cwd',
  skill_exec_parse_mode: 'parse_mode',
  parse: 'parse_mode',
};

const anyMap = z.record(z.string(), z.unknown(), { error: () => t`expected a map of keys and values` });

const stepSchema = z.object({
  id: text.optional(),
  kind: wordOf(STEP_KINDS).default('agent'),
  skill: text.optional(),
  depends_on: textList.default([]),
  when: text.optional(),
  with: anyMap.default({}),
  routes: z.array(mapOf({ when: text.optional(), to: text })).default([]),
  label_routes: z.record(z.string(), textList).default({}),
  on_failure: text.optional(),
  continue_on_error: flag.default(false),
  timeout_seconds: seconds.optional(),
  retry: mapOf({
    max_attempts: z.int().min(1).max(10).default(1),
    backoff_ms: z.int().min(0).max(600_000).default(0),
  }).prefault({}),
  output_choices: textList.default([]),
  output_contract: mapOf({
    format: wordOf(['text', 'json']).optional(),
    required_properties: textList.default([]),
  }).prefault({}),
  side_effect: z.union([z.string(), z.boolean()]).default(false),
  max_turns: z.coerce.number().int().min(1).optional(),
  max_tokens: z.coerce.number().int().min(1).optional(),
  temperature: z.coerce.number().min(0).max(2).optional(),
  tool: text.optional(),
  tool_args: anyMap.default({}),
  tool_allowlist: textList.default([]),
  entrypoint: entrypointSchema.optional(),
  args: z.array(text).optional(),
  stdin: text.optional(),
  cwd: text.optional(),
  parse_mode: parseModeSchema.optional(),
  clarify: clarifySchema.prefault({}),
  iterable: z
    .union([z.string(), z.array(z.unknown())], { error: () => t`expected an expression or a list` })
    .optional(),
  fan_out_template: anyMap.optional(),
  fan_out_max_concurrency: z.int().min(0).default(4),
  fan_out_merge_mode: wordOf(MERGE_MODES).default('concat'),
});
type Written = z.infer<typeof stepSchema>;

/** Settings that one dialect writes under `with`, by kind, and the step's field that each stands for. */
const SETTINGS_IN_WITH: Record<string, Record<string, string>> = {
  agent: { max_turns: 'max_turns' },
  llm_chat: { max_tokens: 'max_tokens', temperature: 'temperature' },
  llm_classify: {
    max_tokens: 'max_tokens',
    temperature: 'temperature',
    options: 'output_choices',
    route: 'label_routes',
  },
  user_input: { clarify: 'clarify' },
};

/** In the other dialect, text under one of these keys is part of the prompt and not a setting. */
const MAY_BE_PROMPT = ['temperature', 'options', 'route', 'clarify'];

const CODES: Record<string, string> = {
  kind: 'unsupported_step_kind',
  depends_on: 'invalid_dependency',
  routes: 'invalid_route',
  label_routes: 'invalid_route',
  clarify: 'invalid_clarify_schema',
  retry: 'invalid_step_retry',
  timeout_seconds: 'invalid_step_timeout',
  when: 'invalid_when_expression',
};

interface StepContext {
  findings: SkillFindings;
  /** The id of the step that a name refers to, if any. */
  idOf(name: string): string | undefined;
  /** The composition's arguments for every tool step. */
  toolArgs: Record<string, unknown>;
}

/** Folds either dialect into a `Step`. A faulty step still gives one, so that the plan around it can be checked. */
export function readStep(source: Record<string, unknown>, context: StepContext): Step {
  const { findings, idOf } = context;
  const fields = liftSettings(withAliases(source, ALIASES));
  const written = findings.read(stepSchema, fields, (key) => CODES[key] ?? `invalid_${key}`);
  findings.warnOfUnknown(Object.keys(fields).filter((key) => !Object.hasOwn(stepSchema.shape, key)));
  checkStepTemplates(fields, written, findings);

  const { kind, routes, output_contract: contract } = written;
  // Routes choose a step in one dialect and a skill in the other, with the same syntax.
  const picksSkill =
    (kind === 'agent' || kind === 'skill_exec') && routes.length > 0 && !routes.every((r) => idOf(r.to));
  const isSpelledRoute = !Object.keys(source).some((key) => key.toLowerCase() === 'routes');
  const isSkillRoute = picksSkill && isSpelledRoute;
  warnOfSlips(written, isSpelledRoute, findings);
  const isKindKnown = wordOf(STEP_KINDS).optional().safeParse(fields.kind).success;
  const need = (key: string, what: string): void => {
    const isGiven = Array.isArray(fields[key]) ? fields[key].length > 0 : Boolean(fields[key]);
    if (isKindKnown && !isGiven) findings.error(`missing_${key}`, t`${key}: is missing. Kind ${kind} needs ${what}.`);
  };
  const ofKind = readKind(written, { ...context, need, isSkillRoute });
  const hasSideEffect = hasEffect(written) && kind !== 'fan_out' && kind !== 'user_input';
  if (hasSideEffect && written.retry.max_attempts > 1) {
    findings
      .at('retry')
      .warn('retry_ignored', t`retry is ignored, because a step with a side effect is never repeated.`);
  }
  const resolve = (name: string): string => idOf(name) ?? name;
  return {
    id: written.id ?? '',
    dependsOn: [...new Set(written.depends_on.map(resolve))],
    when: written.when?.trim() || undefined,
    with: written.with,
    routes: (isSkillRoute ? [] : routesOf(written, findings)).map((route) => ({ ...route, to: route.to.map(resolve) })),
    onFailure: written.on_failure ? resolve(written.on_failure) : undefined,
    continueOnError: written.continue_on_error,
    timeoutSeconds: written.timeout_seconds,
    maxAttempts: hasSideEffect ? 1 : written.retry.max_attempts,
    backoffMs: written.retry.backoff_ms,
    choices: written.output_choices,
    requiredProperties:
      contract.format === 'json' || contract.required_properties.length > 0 ? contract.required_properties : undefined,
    hasSideEffect,
    toolAllowlist: written.tool_allowlist.length > 0 ? written.tool_allowlist : undefined,
    ...ofKind,
  };
}

/** OpenSquilla refuses these. Our first release ran them, so they stay valid. */
function warnOfSlips(written: Written, isSpelledRoute: boolean, findings: SkillFindings): void {
  const { kind, output_choices: labels } = written;
  for (const label of new Set(labels.filter((each, index) => labels.indexOf(each) < index))) {
    findings.at('output_choices').warn('duplicate_label', t`${label} is in output_choices twice. Remove one.`);
  }
  if (written.tool !== undefined && kind !== 'tool_call') {
    findings
      .at('tool')
      .warn('tool_ignored', t`tool is ignored on a step of kind ${kind}. Remove it, or use tool_call.`);
  }
  for (const [index, { name, required, default: fallback }] of written.clarify.fields.entries()) {
    if (!required || fallback === undefined) continue;
    const message = t`${name} is required but has a default, so a blank answer passes. Remove one of the two.`;
    findings.at('clarify', 'fields', index).warn('required_with_default', message);
  }
  // Under `routes`, a last entry with no condition is the usual way to say "otherwise".
  for (const { when, to } of isSpelledRoute ? written.routes : []) {
    if (when) continue;
    const message = t`the route to ${to} has no "when", so it always holds. OpenSquilla needs one: add when: "true".`;
    findings.at('route').warn('route_without_when', message);
  }
}

function liftSettings(fields: Record<string, unknown>): Record<string, unknown> {
  if (!isRecord(fields.with)) return fields;
  const kind = wordOf(STEP_KINDS).safeParse(fields.kind).data ?? 'agent';
  const settings = { continue_on_error: 'continue_on_error', ...SETTINGS_IN_WITH[kind] };
  const rest = foldValues(fields.with, kind);
  const lifted: Record<string, unknown> = {};
  for (const [key, field] of Object.entries(settings)) {
    const value = rest[key];
    if (MAY_BE_PROMPT.includes(key) && typeof value === 'string' && Number.isNaN(Number(value))) continue;
    if (value != null) lifted[field] = value;
    delete rest[key];
  }
  return { ...lifted, ...fields, with: rest };
}

/** Maps OpenClaw.NET's keys under `with` to ours. A system prompt with no task gets the run's input as its task. */
function foldValues(values: Record<string, unknown>, kind: StepKind): Record<string, unknown> {
  if (kind === 'user_input') return { default: values.default_input, ...values };
  const { system_prompt: system, ...rest } = values;
  if (system === undefined || kind === 'tool_call' || kind === 'skill_exec') return { ...values };
  return { system, ...(!TASK_KEYS.some((key) => key in rest) && { input: '{{ input }}' }), ...rest };
}

function hasEffect({ side_effect }: Written): boolean {
  return !/^(|none|false|no|off)$/i.test(String(side_effect).trim());
}

function routesOf(written: Written, findings: SkillFindings): StepRoute[] {
  if (written.routes.slice(0, -1).some(({ when }) => !when)) {
    findings.at('routes').error('invalid_route', t`only the last route may leave out \`when\`.`);
  }
  const labelled = Object.entries(written.label_routes).map(([given, to]) => {
    const label = written.output_choices.find((choice) => choice.toLowerCase() === given.toLowerCase());
    if (!label) findings.at('with', 'route', given).error('invalid_route', t`${given} is not one of output_choices.`);
    return { label, to };
  });
  return [...labelled, ...written.routes.map(({ when, to }) => ({ when, to: [to] }))];
}

function readKind(
  written: Written,
  context: StepContext & { need(key: string, what: string): void; isSkillRoute: boolean },
): KindFields {
  const { kind } = written;
  switch (kind) {
    case 'agent':
    case 'skill_exec': {
      context.need('skill', t`the name of a standard skill`);
      const alternatives = context.isSkillRoute ? written.routes.map(({ when, to }) => ({ when, skill: to })) : [];
      const delegation = { skill: written.skill ?? '', alternatives, maxTurns: written.max_turns };
      return kind === 'agent' ? { kind, ...delegation } : { kind, ...delegation, entrypoint: entrypointOf(written) };
    }
    case 'llm_classify':
    case 'llm_chat':
      if (kind === 'llm_classify') context.need('output_choices', t`a list of labels`);
      return { kind, maxTokens: written.max_tokens, temperature: written.temperature };
    case 'tool_call':
      context.need('tool', t`the name of a tool`);
      return { kind, tool: written.tool ?? '', args: { ...context.toolArgs, ...written.with, ...written.tool_args } };
    case 'user_input': {
      const { clarify } = written;
      const intro = { ...clarify.intro, any: clarify.intro.any ?? text.safeParse(written.with.prompt).data };
      return {
        kind,
        clarify: { ...clarify, intro, timeoutSeconds: clarify.timeoutSeconds ?? written.timeout_seconds },
      };
    }
    case 'fan_out':
      context.need('iterable', t`the items to work on`);
      context.need('fan_out_template', t`the step to run for each item`);
      return {
        kind,
        iterable: written.iterable ?? [],
        template: readFanOutTemplate(written, context),
        maxConcurrency: written.fan_out_max_concurrency || Infinity,
        merge: written.fan_out_merge_mode,
      };
  }
}

/** The step's own entrypoint settings, which override those of the skill that it names. */
function entrypointOf({ entrypoint, args, stdin, cwd, parse_mode }: Written): Partial<Entrypoint> {
  const isInSkill = entrypoint?.cwd === '{baseDir}' && cwd !== undefined && !/^[/{]/.test(cwd);
  const given = { args, stdin, cwd: isInSkill ? `{baseDir}/${cwd}` : cwd, parse: parse_mode };
  return { ...entrypoint, ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)) };
}

function readFanOutTemplate(parent: Written, context: StepContext): Step {
  const findings = context.findings.at('fan_out_template');
  const source = parent.fan_out_template ?? { kind: 'llm_chat' };
  const template = readStep(source, { ...context, findings });
  if (template.kind === 'user_input' || template.kind === 'fan_out') {
    findings.at('kind').error('invalid_fan_out_template', t`a fan-out cannot repeat a ${template.kind} step.`);
  }
  if (template.dependsOn.length > 0 || template.routes.length > 0 || template.onFailure) {
    findings.error('invalid_fan_out_template', t`move depends_on, routes and on_failure up to the fan_out step.`);
  }
  const hasSideEffect = template.hasSideEffect || hasEffect(parent);
  const isInBoth = (tool: string): boolean => template.toolAllowlist?.includes(tool) ?? true;
  return {
    ...template,
    toolAllowlist: parent.tool_allowlist.length > 0 ? parent.tool_allowlist.filter(isInBoth) : template.toolAllowlist,
    continueOnError: template.continueOnError || parent.continue_on_error,
    hasSideEffect,
    maxAttempts: hasSideEffect ? 1 : template.maxAttempts,
  };
}

function checkStepTemplates(fields: Record<string, unknown>, written: Written, findings: SkillFindings): void {
  for (const key of ['with', 'tool_args', 'entrypoint', 'args', 'stdin', 'cwd']) {
    checkTemplates(fields[key], 'template', findings.at(key));
  }
  const { intro, fields: questions, skipIf } = written.clarify;
  checkTemplates({ intro, fields: questions }, 'template', findings.at('clarify'));
  checkTemplates(skipIf, 'expression', findings.at('clarify', 'skip_if'));
  checkTemplates(
    isRecord(fields.when) ? fields.when : written.when?.trim() || undefined,
    'expression',
    findings.at('when'),
  );
  for (const [index, { when }] of written.routes.entries()) {
    checkTemplates(when, 'expression', findings.at('routes', index));
  }
  checkTemplates(
    written.iterable,
    typeof written.iterable === 'string' ? 'expression' : 'template',
    findings.at('iterable'),
  );
}
