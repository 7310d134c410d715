import { t } from '../system/language.js';
import type { Task } from './subtask.js';

const SHOWN = 3;
/** A program that may not report through our commands answers instead, and nothing is lost. */
const OUR_COMMANDS = /^\w+ .*openclaw-tasks tasks (append|checkpoint|return) /;

export function isNotable(denial: string): boolean {
  return !OUR_COMMANDS.test(denial);
}

export function listDenials(denials: string[]): string {
  return denials.slice(0, SHOWN).join('; ') + (denials.length > SHOWN ? ` (+${denials.length - SHOWN})` : '');
}

/** What an agent program was denied, and how to allow it. */
export function describeDenials({ agent = '', grants = [] }: Partial<Task>, denials: string[]): string {
  const lacking = ['edit', 'commands'].some((grant) => !grants.includes(grant));
  const how = lacking ? t`with \`grants: [edit]\` or \`[edit, commands]\`, or with agent_args` : t`with agent_args`;
  return t`${agent} was denied a permission: ${listDenials(denials)}. Plan again ${how}, or allow it in that program's settings and retry.`;
}
