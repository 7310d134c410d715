import type { RunError } from '../journal/run-records.js';
import { Fault, messageOf } from '../system/errors.js';
import { t } from '../system/language.js';
import { TemplateError } from '../template/template.js';

/** A failure with an error code, which skills and callers can match on. */
export class StepError extends Fault {
  override name = 'StepError';
  readonly code: string;
  readonly step: string | undefined;

  constructor(code: string, message: string, cause: Partial<Omit<RunError, 'code' | 'message'>> = {}) {
    super(cause.kind ?? 'other', message, { retryAfterMs: cause.retryAfterMs, blame: cause.blame });
    this.code = code;
    this.step = cause.step;
  }

  /** Trying again cannot help: a person has to change something. */
  static permanent(code: string, message: string): StepError {
    return new StepError(code, message, { kind: 'permanent' });
  }

  /** Any error, under `code` if it has none of its own. */
  static from(error: unknown, code: string): StepError {
    if (error instanceof StepError) return error;
    if (error instanceof TemplateError) {
      const lacksSource = /inputs\.source(_text)? (is undefined|未定义)/.test(error.message);
      const cure = lacksSource ? t`. Give it one file or page: --source, or \`sources\` in a plan.` : '';
      return StepError.permanent('template_render_failed', error.message + cure);
    }
    return new StepError(code, messageOf(error), error instanceof Fault ? error : {});
  }

  toRecord(): RunError {
    const { code, message, kind, retryAfterMs, blame, step } = this;
    return { code, message, kind, retryAfterMs, blame, step };
  }
}

/** The step that a stored message begins with, in either language, and what follows. */
export function splitStep(message: string): { step?: string; rest: string } {
  const [start = '', english, chinese] = /^(?:step (\S+): |步骤 (\S+?)：)/.exec(message) ?? [];
  return { step: english ?? chinese, rest: message.slice(start.length) };
}
