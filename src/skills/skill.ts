import { basename, dirname } from 'node:path';
import { YAMLError } from 'yaml';
import * as z from 'zod';
import { digestOf } from '../system/digest.js';
import { isRecord } from '../system/documents.js';
import { InputError, messageOf } from '../system/errors.js';
import { splitFrontMatter } from '../system/front-matter.js';
import { t } from '../system/language.js';
import { FENCE } from '../system/markdown.js';
import { readText } from '../system/read.js';
import { parseYaml } from '../system/yaml.js';
import { checkTemplates } from './check-templates.js';
import { type Confirmation, confirmationIn, sectionsIn, variablesIn } from './declarations.js';
import { type Entrypoint, entrypointSchema } from './entrypoint.js';
import { SkillFindings } from './findings.js';
import { type PlannedStep, readPlan } from './plan.js';
import { flag, mapOf, seconds, text, textList, withAliases, wordOf } from './spellings.js';

export const MAX_SKILL_BYTES = 4 * 1024 * 1024;

type FinalTextMode = 'auto' | 'raw' | 'structured' | { step: string };

export interface Skill {
  name: string;
  description: string;
  kind: 'standard' | 'meta';
  file: string;
  dir: string;
  /** Changes when the skill, or one that it names, is edited. */
  digest: string;
  /** The Markdown below the front matter: an agent's instructions. */
  body: string;
  entrypoint?: Entrypoint;
  /** In running order. A standard skill has one agent step. */
  steps: PlannedStep[];
  finalTextMode: FinalTextMode;
  /** Restarts each time that the run is resumed. */
  timeoutSeconds?: number;
  triggers: string[];
  priority: number;
  /** A trigger or a model may start it, and not only a person. */
  isModelInvocable: boolean;
  /** The tools that its steps may use. Undefined allows all. */
  capabilities?: string[];
  /** The environment variables that its script asks for. */
  variables: string[];
  /** Set if a person must agree before it starts. */
  confirmation?: Confirmation;
  requiredSections: string[];
}

/** One SKILL.md as read. The skill is fit to run only if no finding is an error. */
export interface SkillFile {
  skill: Skill;
  findings: SkillFindings;
  /** The front matter, on the same lines as in the file. */
  yaml: string;
  /** Why the front matter could not be read at all. */
  unreadable?: string;
}

const skillSchema = z.object({
  name: text.pipe(z.string().trim().min(1)).optional(),
  description: text.default(''),
  kind: wordOf(['standard', 'meta'], { skill: 'standard' }).default('standard'),
  triggers: textList.default([]),
  meta_priority: z.number().default(0),
  final_text_mode: z
    .string()
    .trim()
    .regex(/^(auto|raw|structured|step\s*:.+)$/i, { error: () => t`expected auto, raw, structured or step:<id>` })
    .default('auto'),
  timeout_seconds: seconds.optional(),
  disable_model_invocation: flag.default(false),
  entrypoint: entrypointSchema.optional(),
  metadata: z.preprocess(
    (value) => (isRecord(value) ? withAliases(value, {}) : {}),
    z.object({ capabilities: textList.default([]) }),
  ),
  composition: mapOf({
    steps: z.array(z.unknown()).min(1, { error: () => t`expected at least one step` }),
    tool_args: z.record(z.string(), z.unknown()).default({}),
  }).optional(),
});

const META_TIMEOUT_SECONDS = 3600;
const ALL_TOOLS = ['*', 'all-tools'];
const TASK_OF_STANDARD_SKILL = `{{ input }}{% if inputs.get('source_text') is string %}

# Source: {{ inputs.get('source', '') }}
{% if inputs.get('source_note') %}{{ inputs.source_note }}
{% endif %}
{{ inputs.source_text }}{% endif %}`;

/** Never throws for what is in the file, because a broken skill disables only itself. */
export function readSkillFile(file: string): SkillFile {
  const { fields, body, yaml, unreadable } = readDocument(file);
  const findings = new SkillFindings();
  const codeOf = (key: string): string => (key === 'composition' ? 'invalid_meta_composition' : `invalid_${key}`);
  const written = findings.read(skillSchema, { metadata: {}, ...fields }, codeOf);
  const { kind, composition } = written;
  const name = written.name ?? basename(dirname(file));

  checkTemplates(fields.entrypoint, 'template', findings.at('entrypoint'));
  checkTemplates(composition?.tool_args, 'template', findings.at('composition', 'tool_args'));
  if (kind === 'meta' && !fields.composition) {
    findings.at('kind').error('invalid_meta_composition', t`a MetaSkill needs composition.steps. Add them.`);
  }
  if (kind !== 'meta' && composition) {
    findings.at('composition').warn('steps_ignored', t`composition is ignored without \`kind: meta\`. Add that line.`);
  }
  const steps =
    kind === 'meta'
      ? readPlan(composition?.steps ?? [], composition?.tool_args ?? {}, findings)
      : readPlan([{ id: 'agent', skill: name, with: { task: TASK_OF_STANDARD_SKILL } }], {}, findings);
  const capabilities = written.metadata.capabilities.map((entry) => entry.trim().replace(/^tools?:/i, ''));

  const skill: Skill = {
    name,
    description: written.description.trim(),
    kind,
    file,
    dir: dirname(file),
    digest: digestOf(`${yaml.trim()}\n${body}`),
    body,
    entrypoint: written.entrypoint,
    steps,
    finalTextMode: kind === 'meta' ? finalTextModeOf(written.final_text_mode, steps, findings) : 'raw',
    timeoutSeconds: written.timeout_seconds ?? (kind === 'meta' ? META_TIMEOUT_SECONDS : undefined),
    triggers: written.triggers.map((trigger) => trigger.trim()).filter(Boolean),
    priority: written.meta_priority,
    isModelInvocable: !written.disable_model_invocation,
    capabilities:
      capabilities.length === 0 || capabilities.some((c) => ALL_TOOLS.includes(c)) ? undefined : capabilities,
    variables: variablesIn(fields.metadata),
    confirmation: kind === 'meta' ? confirmationIn(fields.request_template) : undefined,
    requiredSections: kind === 'meta' ? sectionsIn(fields.output_contract) : [],
  };
  return { skill, findings, yaml, unreadable };
}

function readDocument(file: string): {
  fields: Record<string, unknown>;
  body: string;
  yaml: string;
  unreadable?: string;
} {
  try {
    const content = readText(file, MAX_SKILL_BYTES).replaceAll('\r', '\n');
    const start = content.trimStart();
    if (!start) throw new InputError(t`${file}: is empty. Write the skill, or remove the file.`);
    const blankLines = content.slice(0, content.length - start.length).replace(/[^\n]/g, '');
    const parts = splitFrontMatter(start, file);
    const yaml = blankLines + parts.yaml;
    if (!parts.yaml.trim()) refuseMisplacedFrontMatter(content, file);
    const fields = parseYaml(yaml, file) ?? {};
    if (!isRecord(fields)) throw new Error(t`the front matter is not a map. Write it as \`key: value\` lines`);
    return { fields: withAliases(fields, {}), body: parts.body.trim(), yaml };
  } catch (thrown) {
    // A skill's faults all begin with file and line.
    const error = thrown instanceof InputError && thrown.cause instanceof YAMLError ? thrown.cause : thrown;
    const line = error instanceof YAMLError ? (error.linePos?.[0].line ?? 1) : 1;
    const cause = messageOf(error).split(/ at line \d|\n/)[0];
    const unreadable =
      error instanceof InputError ? error.message : t`${file}:${line}: is not valid YAML: ${cause}. [invalid_yaml]`;
    return { fields: {}, body: '', yaml: '', unreadable };
  }
}

/** Front matter that is not at the top would be read as instructions, and a MetaSkill would lose its steps. */
function refuseMisplacedFrontMatter(content: string, file: string): void {
  const [aboveExamples = ''] = content.split(new RegExp(`^${FENCE}`, 'm'), 1);
  const lines = aboveExamples.split('\n').map((line) => line.trim());
  const isRule = (line: string): boolean => /^-{3,}$/.test(line);
  const closingRule = lines.map(isRule).lastIndexOf(true);
  const field = lines.findIndex((line) => /^(name|description|kind)\s*:/i.test(line));
  if (field < 0 || field > closingRule) return;
  const above = lines.slice(0, field).filter(Boolean).at(-1);
  if (above !== undefined && !isRule(above)) return;
  throw new InputError(
    t`${file}:${field + 1}: the front matter must open the file. Above this line, put one line of --- and nothing else.`,
  );
}

function finalTextModeOf(written: string, steps: PlannedStep[], findings: SkillFindings): FinalTextMode {
  const id = /^step\s*:(.+)$/i.exec(written)?.[1]?.trim();
  if (id === undefined) return written.toLowerCase() as FinalTextMode;
  const step = steps.find((s) => s.id === id) ?? steps.find((s) => s.id.toLowerCase() === id.toLowerCase());
  if (!step && steps.length > 0) {
    findings.at('final_text_mode').error('invalid_final_text_mode', t`final_text_mode: ${id} is not a step.`);
  }
  return { step: step?.id ?? id };
}
