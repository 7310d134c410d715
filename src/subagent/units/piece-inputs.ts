import { dataText } from '../../board/data-file.js';
import { windowOf } from '../../models/window.js';
import { formatOf, isUrl } from '../../sources/source.js';
import { fillTemplate } from '../../workspace/templates.js';
import { background, briefForAgent } from '../agents/briefing.js';
import { changesByHand } from '../agents/changes-by-hand.js';
import type { Assignment } from '../assignment.js';
import { headerAbove } from './parts.js';
import type { HopKit, Piece } from './unit-runner.js';

/** The dependencies' data may take this share of an agent's window. The agent can read the rest from their files. */
const DEPENDENCY_SHARE = 0.2;
const MAX_DEPENDENCY_CHARACTERS = 1_000_000;

const STRUCK = /~~[^~\n]+~~/;

type Inputs = { input: string; inputs: Record<string, unknown> };

/** What the skill is given for a piece. `refusal` is what was wrong with the piece's last reply. */
export function pieceInputs(kit: HopKit): (piece: Piece, refusal?: string) => Inputs {
  const { assignment } = kit;
  const { task, brief, host } = assignment;
  const byFormat = new Map<string | undefined, Inputs>();
  return ({ whole, from, to, ask, part, rows }, refusal) => {
    const format = ask?.form.format ?? task.format;
    const share = brief.progress.redo && whole.text !== undefined ? { key: whole.key, from, to } : undefined;
    const told = { ...assignment, task: { ...task, format }, share };
    if (refusal) {
      const feedback = [brief.progress.feedback, fillTemplate('prompts/record-repair.md', { refusal })];
      told.brief = { ...brief, progress: { ...brief.progress, feedback: feedback.filter(Boolean).join('\n') } };
    }
    const isCommon = !refusal && !share;
    const common = (isCommon && byFormat.get(format)) || commonInputs(kit, told);
    if (isCommon) byFormat.set(format, common);
    const inputs = { ...common.inputs, ...ask?.inputs, schema: ask?.form.schema };
    if (whole.text === undefined) return { ...common, inputs };
    const isSource = whole.source === whole.key;
    const isFile = Boolean(task.write_to);
    const header = rows || from === 0 ? undefined : headerAbove(whole, from);
    // In a file that is being written, the header would come out once for each part.
    const lead = header && !isFile ? `${header}\n` : '';
    const text = ask?.text ?? lead + whole.text.slice(from, to);
    // In plain text the marks are the author's own.
    const hasStruck =
      isSource && !isFile && STRUCK.test(text) && (isUrl(whole.key) || formatOf(whole.key) !== undefined);
    const note = { name: whole.name, part, rows, isSource, isFile, header, hasStruck };
    const source = {
      source: isSource ? host.locate(whole.key) : whole.source,
      source_note: fillTemplate('prompts/source-note.md', note),
      source_text: text,
    };
    return { ...common, inputs: { ...inputs, ...source } };
  };
}

/** An agent is told everything in its task. A MetaSkill's `input` stays as the plan gave it, and the rest goes in `inputs`. */
function commonInputs({ skill, settings }: HopKit, assignment: Assignment): Inputs {
  const { brief, task, dependencies } = assignment;
  const tokens = windowOf(settings.model) * DEPENDENCY_SHARE;
  if (skill.kind === 'standard') return { input: briefForAgent(assignment, tokens), inputs: {} };
  const input = task.input ?? task.goal;
  const besides = background(assignment, tokens);
  // With no sources, the dependencies' data is the source text.
  const told = task.sources.length > 0 ? besides : background(assignment, 0, tokens);
  const feedback = [changesByHand(assignment, tokens), brief.progress.feedback].filter(Boolean).join('\n\n');
  const inputs = {
    goal: task.goal,
    format: task.format ?? '',
    // A later round must know what the earlier ones found, and why that was not enough.
    feedback: (task.round?.number ?? 1) > 1 ? told : feedback,
    cwd: task.cwd,
    session_id: task.session_key,
    user_message: [input, besides].filter(Boolean).join('\n\n'),
    background: told,
    dependencies: Object.fromEntries(
      dependencies.map(({ name, dataFile }) => [name, dataText(dataFile, MAX_DEPENDENCY_CHARACTERS)]),
    ),
  };
  return { input, inputs };
}
