import { t } from '../system/language.js';

/** The heading of a plan's problems. Chinese has a space after a file's name, and none after a word of its own. */
export function needsMending(label: string): string {
  return label === t`The request` ? t`The request needs mending` : t`${label} needs mending`;
}
