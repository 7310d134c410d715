import { triggersIn, type WorkSignals } from '../../hosts/triggers.js';
import { InputError } from '../../system/errors.js';

export interface Assessment {
  /** The work should move to the board. */
  move: boolean;
  action: 'rescue' | 'plan' | 'stay';
  reasons: string[];
}

/** No model is asked, so the same signs always get the same answer. */
export function assess(signs: WorkSignals): Assessment {
  if (Object.values(signs).every((sign) => sign === undefined)) {
    throw new InputError('There is nothing to assess. Give the request, or a figure such as the number of sources.');
  }
  const triggers = triggersIn(signs);
  const [first] = triggers;
  if (!first)
    return { move: false, action: 'stay', reasons: ['No trigger phrase is used, and no threshold is passed.'] };
  return { move: true, action: first.action, reasons: triggers.map(({ reason }) => reason) };
}

export function renderAssessment({ action, reasons }: Assessment, calls: Record<'rescue' | 'plan', string>): string {
  const verdict = {
    rescue: `Move it to the board now, before compaction: ${calls.rescue}`,
    plan: `Move it to the board: ${calls.plan}`,
    stay: 'Keep it in this session.',
  };
  return [verdict[action], ...reasons.map((reason) => `- ${reason}`)].join('\n');
}
