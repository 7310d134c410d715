import { runAgentLoop } from '../engine/agent/agent-loop.js';
import { metaInvokeTool } from '../engine/meta-invoke.js';
import { openRunLog, type RunLog } from '../engine/run-log.js';
import { openSkillTools, sourceInputs } from '../operations/skills/skill-access.js';
import { executorPrompt } from '../review/answer.js';
import { routingHint, type TriggerMatch } from '../skills/triggers.js';
import type { AskContext, Execution, Models } from './context.js';
import { readingOf } from './executor.js';

const MAX_TURNS = 30;
const READING_TOOLS = ['read_file', 'web_fetch'];

/** An agent with the routing hint and `meta_invoke`. The MetaSkill gets the user's sources, and no grants. */
export async function executeWithSkill(context: AskContext, models: Models, match: TriggerMatch): Promise<Execution> {
  const { workspace, installed, journal, request, locations } = context;
  const { skill } = match;
  journal.logOnce('skill_matched', { skill: skill.name, trigger: match.trigger });
  const cwd = process.cwd();
  const reading = readingOf(context, models);
  const onNotice = (message: string): void => journal.logOnce('notice', { message });
  const inputs = { cwd, session_id: journal.id, ...(await sourceInputs(locations, { ...reading, onNotice })) };
  const { tools, close, spillDir } = await openSkillTools(
    { ...installed, workspace, skill, session: journal.id },
    { sources: locations, readable: [], cwd, grants: [], reading: () => reading },
  );

  const openLog = (runId: string): RunLog => openRunLog(journal, runId, journal.records);
  // Aborting leaves the call unfinished in the journal, so resuming repeats it without a model call.
  const pausing = new AbortController();
  let answerable = journal.records.findLast((record) => record.type === 'ask_question')?.question;
  const invoke = metaInvokeTool({
    ...installed,
    ...{ workspace, tools, inputs, spillDir, openLog },
    runId: journal.id,
    model: () => models.live,
    handOver: 'continue',
    async ask({ question }) {
      const answer = question === answerable ? context.answer : undefined;
      answerable = undefined;
      if (answer === undefined) pausing.abort(question);
      return answer;
    },
  });
  const offered = [invoke, ...READING_TOOLS.flatMap((name) => tools.get(name) ?? [])];
  try {
    const text = await runAgentLoop({
      scope: 'executor',
      system: `${executorPrompt(request)}\n\n${routingHint(match)}`,
      task: [request, ...locations.map((location) => `Source: ${location}`)].join('\n'),
      model: models.live,
      tools: new Map(offered.map((tool) => [tool.name, tool])),
      log: openLog(journal.id),
      maxTurns: MAX_TURNS,
      handOver: 'continue',
      spillDir,
      signal: AbortSignal.any([pausing.signal, ...(context.signal ? [context.signal] : [])]),
    });
    return { status: 'drafted', draft: { text, isCutOff: false } };
  } catch (error) {
    if (!pausing.signal.aborted) throw error;
    const question = String(pausing.signal.reason);
    journal.append({ type: 'ask_question', question });
    return { status: 'question', question };
  } finally {
    await close();
  }
}
