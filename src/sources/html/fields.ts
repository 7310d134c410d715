import { checkbox } from '../markup.js';
import { cleaned, collapsed } from './flow.js';
import type { Page } from './page.js';
import { attribute, type Element, findAll, textOf } from './tree.js';

const UNSHOWN = new Set(['password', 'hidden', 'submit', 'reset', 'button', 'image', 'file']);

/** What a form's field holds, with its label unless that stands next to it. */
export function fieldText(field: Element, { farLabels }: Page): string {
  const value = fieldValue(field).trim();
  if (!value) return ' ';
  const id = attribute(field, 'id') ?? '';
  const far = farLabels.get(id);
  farLabels.delete(id);
  const label = collapsed(far ? textOf(far) : (attribute(field, 'aria-label') ?? '')).trim();
  return label ? ` ${label.replace(/[:：]$/, '')}: ${value} ` : ` ${value} `;
}

function fieldValue(field: Element): string {
  const has = (element: Element, name: string): boolean => attribute(element, name) !== undefined;
  if (field.tagName === 'textarea') return cleaned(textOf(field));
  if (field.tagName === 'select') {
    const options = findAll(field, 'option');
    const selected = options.filter((option) => has(option, 'selected'));
    // A closed list shows its first option until another is chosen.
    const first = Number(attribute(field, 'size')) > 1 ? undefined : options.find((one) => !has(one, 'disabled'));
    const shown = has(field, 'multiple') ? selected : [selected.at(-1) ?? first ?? []].flat();
    return shown.map((option) => collapsed(attribute(option, 'label') || textOf(option)).trim()).join(', ');
  }
  const type = attribute(field, 'type')?.trim().toLowerCase() ?? '';
  if (type === 'checkbox' || type === 'radio') return checkbox(has(field, 'checked'));
  // "Show password" turns the field into a plain one.
  if (UNSHOWN.has(type) || /password/i.test(attribute(field, 'autocomplete') ?? '')) return '';
  return collapsed(attribute(field, 'value') ?? '');
}
