import type { JSX } from 'preact';
import { tokenCount } from '../../board/amounts.js';
import type { Row } from '../../views/needs.js';
import { Activity } from './activity.js';
import { Progress, SubtaskMark } from './marks.js';
import { linkTo } from './route.js';

export function SubtaskTable({ rows }: { rows: Row[] }): JSX.Element {
  return (
    <table class="card subtasks">
      <thead>
        <tr>
          <th>Subtask</th>
          <th>State</th>
          <th class="roomy">Progress</th>
          <th class="roomy">Now</th>
          <th class="figure roomy">Failures</th>
          <th class="figure roomy">Tokens</th>
        </tr>
      </thead>
      <tbody>
        {rows.map((subtask) => (
          <tr key={subtask.id}>
            <td class="name">
              <a href={linkTo({ subtask: subtask.id })}>{subtask.name}</a>
              <div class="narrow">
                <Activity subtask={subtask} />
              </div>
            </td>
            <td>
              <SubtaskMark subtask={subtask} />
              <div class="narrow">
                <Progress subtask={subtask} />
              </div>
            </td>
            <td class="roomy">
              <Progress subtask={subtask} />
            </td>
            <td class="roomy">
              <Activity subtask={subtask} />
            </td>
            <td class="figure roomy">{subtask.failures || ''}</td>
            <td class="figure roomy">{subtask.spent.tokens ? tokenCount(subtask.spent, 'compact') : ''}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
