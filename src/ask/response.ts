import { type Spent, totalSpent } from '../board/budget.js';
import type { Project } from '../board/project.js';
import type { State } from '../board/state.js';
import { type Intent, rateGoal } from '../planner/complexity.js';
import { statusOf } from '../views/status.js';
import { projectOf } from './board-executor.js';
import type { AskContext } from './context.js';
import { logLinesOf } from './log.js';

interface PlanTask {
  task_id: string;
  type: 'analysis' | 'generate' | 'transform' | 'validate';
  description: string;
  input: string;
  expected_output: string;
  /** On the board: the id that the `tasks` commands take. */
  subtask?: string;
  state?: State;
}

/** How one call of `ask` ended. Asking again resumes the request, except after `answered` and `rejected`. */
export interface AskOutcome {
  status: 'answered' | 'rejected' | 'failed' | 'no_model' | 'blocked' | 'question' | 'stopped';
  /** Absent if there is no answer. */
  content?: string;
  error?: string;
  score?: number;
  /** Set when `content` was cut: the file that has all of it. */
  file?: string;
}

export interface AskResponse {
  success: boolean;
  /** The answer or, when there is none, the same as `error`. */
  content: string;
  plan: { intent: Intent; complexity: number; tasks: PlanTask[] };
  metrics: {
    tokens: number;
    /** Present if a server left some of the tokens for us to count. */
    tokens_estimated?: true;
    truncated: boolean;
    /** Null if nothing was reviewed. */
    quality_score: number | null;
    heal_triggered: boolean;
    degraded_mode: boolean;
  };
  spent: Spent;
  id: string;
  status: AskOutcome['status'];
  error?: string;
  full_content_file?: string;
  project?: string;
}

const CHECKS = /检查|验证|校验|审查|核对|\b(?:check|verify|validate|review)\b/i;
const TRANSFORMS = /翻译|转换|提取|改写|总结|\b(?:translate|convert|extract|rewrite|summari[sz]e)\b/i;
const WRITES = /结论|建议|定稿|报告|撰写|\b(?:conclude|recommend|finish|report|write)\b/i;

export function responseOf(context: AskContext, { status, content, error, score, file }: AskOutcome): AskResponse {
  const { journal, rating } = context;
  const project = projectOf(context);
  const board = project && boardTasks(context, project);
  const tasks = board?.tasks ?? [soleTask(context)];
  const spent = totalSpent([journal.spent, ...(board?.spent ?? [])]);
  const heals = logLinesOf(journal.records).filter(({ event }) => event === 'heal_triggered');
  return {
    success: status === 'answered',
    content: content ?? error ?? '',
    plan: { ...rating, tasks },
    metrics: {
      tokens: spent.tokens,
      tokens_estimated: spent.estimated_token_calls > 0 || undefined,
      truncated: file !== undefined,
      quality_score: score ?? null,
      heal_triggered: heals.length > 0,
      degraded_mode: heals.some(({ details }) => details.strategy === 'degraded_mode'),
    },
    spent,
    id: journal.id,
    status,
    error,
    full_content_file: file,
    project: project?.name,
  };
}

function soleTask({ request, sources, language }: AskContext): PlanTask {
  return {
    task_id: 't1',
    type: typeOf('', request),
    description: request,
    input: sources.join(', ') || request,
    expected_output: language === 'zh' ? '对请求的完整回答' : 'A complete answer to the request',
  };
}

function boardTasks({ workspace, request }: AskContext, project: Project): { tasks: PlanTask[]; spent: Spent[] } {
  const { views } = statusOf(workspace, project);
  const taskIds = new Map(project.subtasks.map(({ id }, index) => [id, `t${index + 1}`]));
  const tasks = project.subtasks.map(({ id, name, goal, input, sources, depends_on, format }, index) => {
    const inputs = [input, ...depends_on.map((one) => taskIds.get(one)), ...sources.map(({ location }) => location)];
    return {
      task_id: `t${index + 1}`,
      type: typeOf(name, goal),
      description: goal,
      input: inputs.filter(Boolean).join(', ') || request,
      // The format ends with the list of answer rules, which is left out here.
      expected_output: [name, format?.split('\n- ')[0]].filter(Boolean).join(': '),
      subtask: id,
      state: views[index]?.state,
    };
  });
  return { tasks, spent: views.map(({ spent }) => spent) };
}

/** Goes by the subtask's name if it has one, because its goal may repeat the whole request. */
function typeOf(name: string, goal: string): PlanTask['type'] {
  const label = name || goal;
  if (CHECKS.test(label)) return 'validate';
  if (TRANSFORMS.test(label)) return 'transform';
  if (WRITES.test(name)) return 'generate';
  return ['analysis', 'decision'].includes(rateGoal(goal).intent) ? 'analysis' : 'generate';
}
