import { unescape as percentDecoded } from 'node:querystring';
import type { Page } from './page.js';
import { attribute, type Element, isText, parentOf, rolesOf, textOf } from './tree.js';

const NOTE_ROLES = ['footnote', 'endnote', 'rearnote', 'note'];

export function isNote(element: Element): boolean {
  const parent = parentOf(element);
  if (rolesOf(element).some((role) => NOTE_ROLES.includes(role))) return true;
  const holder = element.tagName === 'li' && parent && parentOf(parent);
  return Boolean(holder && rolesOf(holder).some((role) => /^(foot|end|rear)notes$/.test(role)));
}

/** The note that a link leads to or into. */
export function noteAt({ ids }: Page, href: string): Element | undefined {
  let element = ids.get(fragmentOf(href));
  for (let steps = 0; element && steps < 3; steps++, element = parentOf(element)) if (isNote(element)) return element;
  return undefined;
}

export function fragmentOf(href: string): string {
  return href.includes('#') ? percentDecoded(href.slice(href.indexOf('#') + 1)) : '';
}

/** The number or sign of a link that is a footnote's mark. `before` is the text that it follows. */
export function markName(link: Element, { hasNote, before }: { hasNote: boolean; before: string }): string | undefined {
  if (!attribute(link, 'href')?.includes('#')) return undefined;
  const label = textOf(link);
  const name = /^[[(]?([\p{L}\p{N}*†‡§.-]{1,12})[\])]?$/u.exec(label.trim())?.[1];
  // With no sign of what it is, it would still become a part of the word or number before it.
  const runsOn = /^\d+$/.test(label) && link.childNodes.every(isText) && /[\p{L}\d]$|\d[.,]$/u.test(before.slice(-2));
  return runsOn || rolesOf(link).includes('noteref') || (hasNote && /^[\d*†‡]+$/.test(name ?? '')) ? name : undefined;
}
