import * as z from 'zod';
import { type Claim, claimsOf } from '../../board/claims.js';
import { readData } from '../../board/data-file.js';
import { withMembers } from '../../board/links.js';
import { findProject } from '../../board/lookup.js';
import { filesOf, type Planned } from '../../board/subtask.js';
import { keyOfClaim, verdictIn, verdictLine } from '../../board/verdicts.js';
import { jsonIn } from '../../models/reply-json.js';
import { estimateTokens } from '../../models/tokens.js';
import { windowOf } from '../../models/window.js';
import { VERIFY_GOAL } from '../../results/claims.js';
import { digestOf } from '../../system/digest.js';
import { t } from '../../system/language.js';
import { oneLine } from '../../system/text.js';
import { fillTemplate } from '../../workspace/templates.js';
import { runsToReuse } from '../units/earlier-results.js';
import type { HopEnding } from '../units/hop-ending.js';
import { partTokens } from '../units/parts.js';
import type { PieceTries } from '../units/piece-tries.js';
import type { SourceReader } from '../units/source-reader.js';
import { type Ask, commit, type HopKit } from '../units/unit-runner.js';
import { ClaimSources, type Unchecked } from './claim-sources.js';

/** The reason comes first, so that the model gives its verdict with the source's words in view. */
const replySchema = z.object({ reason: z.string(), verdict: z.enum(['supported', 'refuted', 'unclear']) });
const { $schema: _, ...schema } = z.toJSONSchema(replySchema);
const lenientSchema = replySchema.extend({ verdict: z.string().trim().toLowerCase().pipe(replySchema.shape.verdict) });
const misfit = () => t`the reply is not JSON with a reason, and a verdict that is supported, refuted or unclear`;

interface Job {
  claim: Claim;
  key: string;
  position: number;
  question: string;
  sources: ClaimSources;
}

interface Given {
  tries: PieceTries;
  ending: HopEnding;
  reader: SourceReader;
  /** A digest of the skill, the goal and the model. */
  basis: string;
  onError(error: unknown, position: number): void;
}

/** Takes each claim of the subtasks under `verify` through the skill, as a unit of its own. */
export class ClaimLoop {
  /** By recipe, the verdicts of earlier runs, as a person may have corrected them. */
  private readonly earlier = new Map<string, string>();
  private readonly unreadable = new Set<string>();

  constructor(
    private readonly kit: HopKit,
    private readonly given: Given,
  ) {
    const { assignment } = kit;
    for (const { id } of runsToReuse(assignment) ?? [])
      for (const { header, text } of readData(filesOf(assignment.subtask.workspace, id).data))
        if (header?.digest && verdictIn(text)) this.earlier.set(header.digest, text);
  }

  async run(): Promise<void> {
    const { ledger, checkpointer, queue } = this.kit;
    const { ending, onError } = this.given;
    const jobs = this.jobs();
    const open = jobs.filter(({ key }) => !ledger.isFinished(key));
    checkpointer.change({ completed: jobs.length - open.length, total: jobs.length, next: '' });
    for (const job of open) {
      if (ending.isStopping) break;
      await queue.startSource(() => this.one(job).catch((error) => onError(error, job.position)));
    }
    await queue.onIdle();
  }

  private jobs(): Job[] {
    const { assignment, history } = this.kit;
    const { workspace, project, plan } = assignment.subtask;
    const plans = new Map(findProject(workspace, project).subtasks.map((one) => [one.id, one]));
    const isSkipped = (location: string): boolean => history.isSkipped(location);
    let position = 0;
    return withMembers(plan.verify ?? [], (id) => plans.get(id)).flatMap((checked) => {
      const sources = new ClaimSources(checked, { reader: this.given.reader, isSkipped });
      const claims = claimsOf({ name: checked.name, files: filesOf(workspace, checked.id), plan: checked });
      const question = questionOf(checked);
      return Array.from(claims, (claim) => ({
        claim,
        key: keyOfClaim(claim),
        position: ++position,
        question,
        sources,
      }));
    });
  }

  private async one(job: Job): Promise<void> {
    const { ledger, history, checkpointer } = this.kit;
    if (!this.given.tries.mayStart(job.position)) return;
    history.catchUp();
    await this.judge(job);
    if (!ledger.isFinished(job.key)) return;
    history.recordRecovered(job.key);
    checkpointer.change({ completed: checkpointer.current.completed + 1 });
    checkpointer.writeSoon();
  }

  private async judge(job: Job): Promise<void> {
    const { assignment, history, settings } = this.kit;
    const { tries, basis } = this.given;
    const { claim, key, position, question } = job;
    const { goal } = assignment.task;
    const look_for = goal === VERIFY_GOAL ? '' : goal;
    if (history.isSkipped(key)) return this.leaveUnchecked(job, 'skipped');
    const found = await job.sources.of(claim);
    if ('unchecked' in found) return this.leaveUnchecked(job, found.unchecked);
    if ('fault' in found) {
      if (this.unreadable.size < this.unreadable.add(found.location).size)
        tries.onUnreadable({ key: found.location, position }, found.fault);
      return;
    }
    for (const location of found.locations) history.recordRead(location);
    for (let tokens = partTokens(windowOf(settings.model)); ; ) {
      const passage = found.find(tokens);
      if (!passage) return this.leaveUnchecked(job, 'gone');
      const { label, text, isExcerpt } = passage;
      const recipe = digestOf(JSON.stringify([basis, question, claim.text, passage]));
      const whole = { key, source: claim.header?.source, position, text, recipe };
      const all = { from: 0, to: text.length };
      const known = this.earlier.get(recipe);
      if (known !== undefined) return commit(this.kit, { whole }, { ...all, text: known }, { reused: true });
      const ask: Ask = {
        form: { schema, format: '' },
        inputs: { claim: claim.text, question, look_for, source_label: label, is_excerpt: isExcerpt },
        read(reply) {
          const verdict = lenientSchema.safeParse(jsonIn(reply)).data;
          return verdict ? [{ ...all, text: verdictLine(verdict, claim.text) }] : misfit();
        },
      };
      tokens = Math.floor(Math.min(tokens, estimateTokens(text)) / 2);
      if ((await tries.run({ whole, ...all, ask }, tokens)) !== 'too_long') return;
    }
  }

  /** It has a line like any other, so that a person can give the verdict. */
  private leaveUnchecked({ claim, key, position }: Job, kind: Unchecked): void {
    const { assignment, ledger } = this.kit;
    const reason = fillTemplate(`${assignment.subtask.language}/verdicts.md`, { kind });
    const whole = { key, source: claim.header?.source, position };
    ledger.finish({ whole, from: 0, to: 0 }, verdictLine({ verdict: 'unchecked', reason }, claim.text), {});
  }
}

/** `harvest` is asked with a pattern, which says less than its goal. */
function questionOf({ goal, input, skill, fields = {} }: Planned): string {
  const meanings = Object.entries(fields).flatMap(([name, { description, choices }]) => {
    const meaning = [description, choices && `one of ${choices.join(', ')}`].filter(Boolean).join('; ');
    return meaning ? `(${name}: ${meaning})` : [];
  });
  return oneLine([goal, input !== goal && skill !== 'harvest' ? (input ?? '') : '', ...meanings].join(' '));
}
