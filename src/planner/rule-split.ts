import { parse } from 'node:path';
import { isUrl } from '../sources/source.js';
import { isTable } from '../sources/tables.js';
import { clip, type Language, oneLine } from '../system/text.js';
import { fillTemplate } from '../workspace/templates.js';
import { COMPLEX_FROM, type Intent, type Rating } from './complexity.js';
import type { PlanSubtask } from './plan-file.js';

export interface Goal extends Rating {
  text: string;
  language: Language;
  /** As the user gave them. */
  sources: string[];
  /** Of those that are not UTF-8. */
  encoding?: string;
  /** What the user decided in earlier projects. Only a model's split can follow them. */
  preferences?: string[];
  /** It rewrites its sources, or another agent program reads them, so a table is not taken row by row. */
  needsWholeSources?: boolean;
}

const ASKS_FOR_A_LIST =
  /列出|列举|清单|排名|排行|提取|统计|找出|哪些|\b(list|rank|extract|count|collect|find|which|tally)\b/i;

const ASKS_FOR_COUNTS = /统计|多少|排名|最多|\b(count|how many|tally|rank|most)\b/i;
const ASKS_FOR_LABELS = /分类|归类|标注|\b(classify|categori[sz]e|label|tag|sort|one of)\b/i;
const ASKS_FOR_A_REWRITE = /翻译|改写|转换|总结|\b(translate|rewrite|convert|summari[sz]e)\b/i;
const LONGEST_CHOICE = 60;

const STAGES: Record<Intent, Record<Language, string[]>> = {
  analysis: { zh: ['收集', '分析', '结论'], en: ['gather', 'analyse', 'conclude'] },
  decision: { zh: ['选项', '比较', '建议'], en: ['options', 'compare', 'recommend'] },
  planning: { zh: ['约束', '方案', '计划'], en: ['constraints', 'outline', 'plan'] },
  coding: { zh: ['设计', '实现', '检查'], en: ['design', 'implement', 'check'] },
  generation: { zh: ['提纲', '初稿', '定稿'], en: ['outline', 'draft', 'finish'] },
};

/** By source if there are any, else into three stages if the goal is complex, else not at all. */
export function splitByRule(goal: Goal): PlanSubtask[] {
  if (goal.sources.length > 0) return bySource(goal);
  const format = fillTemplate(`${goal.language}/prose-format.md`, {});
  if (goal.complexity < COMPLEX_FROM)
    return [{ name: shortName(goal.text), goal: goal.text, ...(ASKS_FOR_A_LIST.test(goal.text) ? {} : { format }) }];
  const names = STAGES[goal.intent][goal.language];
  return names.map((name, stage) => ({
    name,
    goal: fillTemplate(`${goal.language}/stage.md`, { goal: goal.text, name, stage }),
    format,
    ...(stage > 0 && { depends_on: names.slice(stage - 1, stage) }),
  }));
}

/** Findings from sources are ranked. An answer that is written for the goal is kept whole. */
export function layoutFor(goal: Goal): 'rank' | 'concat' {
  return goal.sources.length > 0 || ASKS_FOR_A_LIST.test(goal.text) ? 'rank' : 'concat';
}

/** The goal's first few words. */
export function shortName(goal: string): string {
  const words = oneLine(goal)
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu) ?? ['goal'];
  const name = words.slice(0, 4).join('-');
  return clip(name, /\p{Script=Han}/u.test(name) ? 13 : 33).replace(/-?…$/, '');
}

function bySource(goal: Goal): PlanSubtask[] {
  const isByRow = !goal.needsWholeSources && !ASKS_FOR_A_REWRITE.test(goal.text);
  const counts = new Map<string, number>();
  return goal.sources.map((source) => {
    const base = nameOfSource(source);
    const count = (counts.get(base) ?? 0) + 1;
    counts.set(base, count);
    return {
      name: count === 1 ? base : `${base} (${count})`,
      goal: goal.text,
      ...(isByRow && isTable(source) ? byRow(goal.text) : ASKS_FOR_A_LIST.test(goal.text) && { skill: 'extract' }),
      sources: [{ source }],
      resources: [],
    };
  });
}

/** One answer for each row. A short list after the goal's last colon gives the answers that it may have. */
function byRow(goal: string): Partial<PlanSubtask> {
  const [, list = ''] = /[:：]([^:：]+?)[.。?？\s]*$/.exec(goal) ?? [];
  const choices = list.split(/[,，、;；]\s*(?:(?:or|and) )?| or |或/).map((choice) => choice.trim());
  const isLabelling = ASKS_FOR_COUNTS.test(goal) || ASKS_FOR_LABELS.test(goal);
  const hasChoices =
    isLabelling && choices.length > 1 && choices.every((choice) => choice && choice.length <= LONGEST_CHOICE);
  const description = 'What this row alone gives for the task, in a few words';
  const field = hasChoices ? { choices: [...new Set(choices)] } : { description };
  return {
    each: 'row',
    fields: { finding: { type: 'string', ...field } },
    ...(ASKS_FOR_COUNTS.test(goal) && { count_by: ['finding'] }),
  };
}

export function nameOfSource(source: string): string {
  const path = isUrl(source) ? source.replace(/^\w+:\/\/([^/@]*@)?|[?#].*/g, '') : source;
  const parts = path.split('/').filter((part) => /[\p{L}\p{N}]/u.test(part) && !/[*?{]/.test(part));
  const { name } = parse(parts.at(-1) ?? 'sources');
  // In a report, a bare number would read as a reference.
  return /^\d+$/.test(name) ? `${parts.at(-2) ?? 'source'}-${name}` : name;
}
