import { readData, unitsOfAttempt } from '../../board/data-file.js';
import { describeDenials } from '../../board/denials.js';
import type { Claim } from '../../board/events.js';
import type { Progress } from '../../board/progress.js';
import { parseStatus } from '../../board/status-reader.js';
import { commandsIn, outputFolder } from '../../board/subtask.js';
import { SavedItems } from '../../results/saved-items.js';
import { digestOf } from '../../system/digest.js';
import { FENCE } from '../../system/markdown.js';
import { namesIn } from '../../system/read.js';
import type { Assignment, HopOutcome } from '../assignment.js';
import { UnitLedger } from '../units/unit-ledger.js';
import type { AgentRun } from './agent-run.js';
import { recordSession } from './agent-session.js';

const ANSWER = 'answer';
/** What it said when it could not do the work. It stands until the next answer. */
const HINDERED = 'hindered';
const RETURN_BLOCK = new RegExp(String.raw`^(${FENCE}\w*\n)?#*[ *]*subagent[ _]return\b`, 'im');

/** Saves what an agent program answered, and makes a tag of it. One that ignores the protocol and just answers claims `done`. */
export class AgentAnswer {
  private readonly ledger: UnitLedger;

  constructor(
    private readonly assignment: Assignment,
    private readonly name: string,
  ) {
    this.ledger = new UnitLedger(assignment.subtask.files.data, assignment.brief.progress.attempt);
  }

  /** The outcome, if an earlier hop saved the answer and was killed before its tag. */
  get saved(): HopOutcome | undefined {
    return this.ledger.isFinished(ANSWER) ? this.claim(this.finished) : undefined;
  }

  /** `claim` is the tag that it wrote through our commands. */
  async conclude(
    run: AgentRun,
    { claim, progress, hasAppended }: { claim?: Claim; progress: Progress; hasAppended: boolean },
  ): Promise<HopOutcome> {
    const { assignment, ledger } = this;
    const { subtask, task, brief } = assignment;
    const said = claim ?? parseStatus(run.answer).return;
    const isDone = !said || said.tag === 'done';
    // It has asked for a fresh context.
    if (said?.tag === 'autopilot') recordSession(assignment);
    const earlier = [...unitsOfAttempt(subtask.files.data, ledger.attempt)].findLast(
      ({ header }) => header.part_of === HINDERED,
    );
    if (earlier && !earlier.header.starts_over) ledger.startOver({ key: HINDERED });

    const [results = ''] = run.answer.split(RETURN_BLOCK);
    const saved = new SavedItems();
    if (hasAppended) for (const unit of readData(subtask.files.data)) saved.add(unit.text);
    const text = hasAppended ? saved.unsaved(results) : results;
    const part = (key: string) => ({ whole: { key }, from: 0, to: 0 });
    const hindrances = isDone ? await this.hindrances(run.denied) : [];
    if (hindrances.length > 0) {
      ledger.save(part(HINDERED), text);
      return this.claim({ tag: 'blocked', next: describeDenials({ ...task, agent: this.name }, hindrances) });
    }
    if (claim && hasAppended) return {};
    // One that has asked for subagents is not finished, whatever it says: it must run again to use them.
    if (progress.proposal || !isDone) ledger.save(part(ANSWER), text);
    else ledger.finish(part(ANSWER), text, { digest: digestOf(JSON.stringify([task.command, task.goal, task.input])) });
    if (claim) return {};
    if (!said) return this.claim(this.finished);
    const counts = said.total === 0 && (isDone ? this.finished : brief.checkpoint);
    return this.claim({ ...said, ...counts, tag: said.tag, next: said.next });
  }

  /** The denials that no check could make up for: a source that it could not read, or a write if nothing has changed. */
  private async hindrances(denied: Map<string, boolean>): Promise<string[]> {
    const { cwd, sources, repo, acceptance } = this.assignment.task;
    const writes = [...denied].flatMap(([what, isWrite]) => (isWrite ? what : []));
    if (writes.length > 0 && !(await this.mayHaveChanged())) return writes;
    if (repo || acceptance.length > 0) return [];
    const names = sources.map(({ location }) => location.replace(`${cwd}/`, ''));
    return [...denied.keys()].filter((what) => names.some((name) => what.includes(name)));
  }

  private async mayHaveChanged(): Promise<boolean> {
    const { subtask, task } = this.assignment;
    // Outside a repository it may have written anywhere, which only a command can tell.
    if (!task.repo) return commandsIn(task.acceptance).length > 0 || namesIn(outputFolder(subtask)).length > 0;
    const tree = await (await import('../../repo/worktree.js')).Worktree.open(subtask.workspace, task.repo);
    return (
      (await tree.hasUncommittedWork()) ||
      (!this.assignment.brief.progress.redo && (await tree.head()) !== tree.notes.start)
    );
  }

  private get finished(): Pick<Claim, 'tag' | 'next' | 'completed'> {
    return { tag: 'done', next: '', completed: this.assignment.brief.checkpoint.total };
  }

  private claim(fields: Partial<Claim> & Pick<Claim, 'tag' | 'next'>): HopOutcome {
    return { claim: { ...this.assignment.brief.checkpoint, files: [], ...fields } };
  }
}
