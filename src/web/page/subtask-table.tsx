import type { JSX } from 'preact';
import { tokenCount } from '../../board/amounts.js';
import type { Row } from '../../views/needs.js';
import { Activity } from './activity.js';
import { Progress, SubtaskMark } from './marks.js';
import { linkTo } from './route.js';
import { words } from './words/project.js';

export function SubtaskTable({ rows }: { rows: Row[] }): JSX.Element {
  return (
    <table class="card subtasks">
      <thead>
        <tr>
          <th>{words.subtask}</th>
          <th>{words.state}</th>
          <th class="roomy">{words.progress}</th>
          <th class="roomy">{words.now}</th>
          <th class="figure roomy">{words.failures}</th>
          <th class="figure roomy">{words.tokens}</th>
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
