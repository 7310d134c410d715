import * as z from 'zod';
import { answerNeeded, FIELD_TYPES, isBlank, isLeftOpen, readField } from '../skills/clarify.js';
import { isRecord, parseJson } from '../system/documents.js';
import { t } from '../system/language.js';
import type { Language } from '../system/text.js';

const formSchema = z.object({
  intro: z.string(),
  fields: z.array(
    z.object({
      name: z.string(),
      type: z.enum(FIELD_TYPES),
      required: z.boolean(),
      prompt: z.string().optional(),
      default: z.union([z.string(), z.number(), z.boolean()]).optional(),
      options: z.array(z.string()),
      min: z.number().optional(),
      max: z.number().optional(),
      min_length: z.number().optional(),
      max_length: z.number().optional(),
    }),
  ),
});

/** What is wrong with a field's value, with the field's name. */
export type FieldProblem = [name: string, problem: string];

/** A skill's form, with what was wrong with the last answer to it. */
export type Form = z.infer<typeof formSchema> & { problems: FieldProblem[] };

/** The skill writes the problems at the end of the intro. Those of a field are taken out, to be shown beside it. */
export function formOf(stored: unknown, written: string[] = []): Form | undefined {
  const form = formSchema.safeParse(stored).data;
  if (!form) return undefined;
  const problems: FieldProblem[] = [];
  let { intro } = form;
  for (const line of written) {
    const field = form.fields.find(({ name }) => line.startsWith(`${name}: `) || line.startsWith(`${name}：`));
    if (!field) continue;
    problems.push([field.name, line.slice(field.name.length + 1).trimStart()]);
    intro = `\n${intro}`.replace(`\n${line}`, '').trim();
  }
  return { ...form, intro, problems };
}

/** What the skill would refuse in a JSON answer to the whole form. */
export function problemsIn({ fields }: Form, answer: string): FieldProblem[] {
  const values = parseJson(answer);
  if (!isRecord(values)) return [];
  return fields.flatMap((field): FieldProblem[] => {
    const value = Object.hasOwn(values, field.name) ? values[field.name] : undefined;
    if (isBlank(value)) return field.required ? [[field.name, t`${answerNeeded()}.`]] : [];
    if (isLeftOpen(field, value)) return [];
    const reading = readField(field, value);
    return 'problem' in reading ? [[field.name, t`${reading.problem}.`]] : [];
  });
}

/** For problems that were stored in English. The field says all that is needed to say them in Chinese. */
export function worded({ fields }: Form, problems: FieldProblem[], language: Language): FieldProblem[] {
  if (language === 'en') return problems;
  return problems.map(([name, problem]) => {
    const field = fields.find((one) => one.name === name);
    if (problem.startsWith('an answer is needed')) return [name, '此项必填。'];
    return [name, field && problem.startsWith('expected ') ? expectedInChinese(field) : problem];
  });
}

function expectedInChinese({ type, options, min, max, min_length, max_length }: Form['fields'][number]): string {
  const range = (least?: number, most?: number, unit = ''): string => {
    if (least === undefined) return most === undefined ? '' : `，最多 ${most}${unit}`;
    return most === undefined ? `，至少 ${least}${unit}` : `，${least} 至 ${most}${unit}`;
  };
  return {
    string: `请填写文字${range(min_length, max_length, ' 个字符')}。`,
    enum: `请从 ${options.join('、')} 中选择。`,
    integer: `请填写整数${range(min, max)}。`,
    number: `请填写数字${range(min, max)}。`,
    boolean: '请选择“是”或“否”。',
  }[type];
}
