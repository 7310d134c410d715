import type { Field, Fields } from '../results/fields.js';
import { keyFor } from '../results/records.js';
import { fold, type Language } from '../system/text.js';
import type { Survey } from './survey.js';

const OTHER = { en: 'other', zh: '其他' };

interface Chosen {
  answer: string;
  records: 'one' | 'many';
  fields: (Partial<Field> & { name: string })[];
  count_by: string[];
}

/** The fields that a model chose and the names to count, without the slips that would make the answer wrong. */
export function chosenFields(
  chosen: Chosen,
  survey: Survey,
  goal: { text: string; language: Language },
): { fields: Fields; counted: string[] } {
  const columns = Object.fromEntries(survey.columns.map((column) => [column, true]));
  const isCounts = chosen.answer === 'counts';
  const fields: Fields = {};
  const names = new Map<string, string>();
  for (const { name: given, type = 'string', description = '', choices: listed = [] } of chosen.fields) {
    const wanted = given.replace(/^[\s_]+/, '').trim();
    const offered = [...new Set(listed.map((choice) => choice.trim()).filter(Boolean))];
    if (!wanted || names.has(fold(wanted)) || namesTheSource(wanted, offered, survey)) continue;
    const column = keyFor(columns, wanted);
    if (isCounts && column !== undefined && isAnsweredBy(column, offered, survey)) continue;
    // The input's own column must come out unchanged.
    const name = column === undefined ? wanted : `${wanted}_found`;
    const isLabel = survey.hasTables && chosen.records === 'one';
    const choices = type === 'boolean' ? undefined : soundChoices(offered, { ...goal, isLabel });
    fields[name] = {
      ...(choices ? { type: 'string', choices } : { type }),
      ...(description.trim() && { description }),
    };
    names.set(fold(wanted), name);
  }
  if (!isCounts) return { fields, counted: [] };
  const named = chosen.count_by.flatMap((name) => names.get(fold(name)) ?? keyFor(columns, name) ?? []);
  const labels = Object.keys(fields).filter((name) => fields[name]?.choices);
  const counted = [...new Set([...labels, ...named])];
  return { fields, counted: counted.length > 0 ? counted : Object.keys(fields).slice(0, 1) };
}

/** Choices that were made up from a sample would force a wrong value on all that the sample does not show. */
function soundChoices(
  choices: string[],
  { text, language, isLabel }: { text: string; language: Language; isLabel: boolean },
): string[] | undefined {
  if (choices.length < 2) return undefined;
  if (2 * choices.filter((choice) => spaced(text).includes(spaced(choice))).length > choices.length) return choices;
  return isLabel ? [...choices.filter((choice) => fold(choice) !== OTHER[language]), OTHER[language]] : undefined;
}

/** Code adds each record's source. */
function namesTheSource(field: string, choices: string[], { shown, hasTables }: Survey): boolean {
  const isSource = (choice: string): boolean => shown.some(({ name }) => name === choice);
  return (!hasTables && /^(source|file)[ _]?name$/i.test(field)) || (choices.length > 0 && choices.every(isSource));
}

/** Counting the column is exact and free, unless the sample shows that it holds something else. */
function isAnsweredBy(column: string, choices: string[], { shown }: Survey): boolean {
  const cells = shown.flatMap(({ cells = [] }) => cells.map((row) => spaced(String(row[column] ?? ''))));
  return choices.length === 0 || cells.every((cell) => choices.map(spaced).includes(cell));
}

const spaced = (text: string): string => fold(text).replace(/[\s_-]+/g, ' ');
