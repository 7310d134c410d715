import type { JSX } from 'preact';
import type { State } from '../../board/state.js';
import type { TimeSpan } from '../../views/history.js';
import type { Row } from '../../views/needs.js';
import type { Lane } from '../../views/pages.js';
import { useRead } from './api.js';
import { clock, duration, moment } from './format.js';
import { Loaded } from './frame.js';
import { MARKS, Mark, Shape } from './marks.js';
import { Paged, ROWS_A_PAGE, usePaging } from './paging.js';
import { linkTo } from './route.js';
import { type TimeScale, timeScale } from './time-scale.js';
import { words } from './words/timeline.js';

const ENDINGS: Partial<Record<State, string>> = { blocked: words.failed, waiting: words.unfinished };
const endingOf = (state: State): string => ENDINGS[state] ?? MARKS[state].word;
const labelOf = ({ hop, label }: TimeSpan): string => (hop === undefined ? label : words.hop(hop));
const describe = (span: TimeSpan): string =>
  words.span(
    labelOf(span),
    span.source,
    endingOf(span.state),
    duration((span.to - span.from) / 1000),
    clock(span.from),
  );

export function Timeline({ project, rows }: { project: string; rows: Row[] }): JSX.Element {
  const { shown, from, paging } = usePaging(rows);
  return (
    <Paged paging={paging}>
      <Loaded reading={useRead('lanes', { project, from, count: ROWS_A_PAGE })}>
        {(lanes) => <Chart lanes={lanes} rows={shown} />}
      </Loaded>
    </Paged>
  );
}

function Chart({ lanes, rows }: { lanes: Lane[]; rows: Row[] }): JSX.Element {
  const hops = lanes.flatMap((lane) => lane.hops);
  if (hops.length === 0) return <p class="empty">{words.noHops}</p>;
  const scale = timeScale(hops);
  return (
    <section class="card timeline" aria-label={words.timeline}>
      <div class="lane axis">
        <span class="cut">{moment(scale.timeAt(0))}</span>
        <div>
          {[0, 25, 50, 75, 100].map((place) => (
            <span key={place}>{clock(scale.timeAt(place))}</span>
          ))}
        </div>
      </div>
      {rows.map((row) => (
        <div key={row.id} class="lane">
          <span class="title">
            <Shape state={row.state} />
            <a href={linkTo({ subtask: row.id })}>{row.name}</a>
          </span>
          <Track lane={lanes.find(({ id }) => id === row.id)} scale={scale} />
        </div>
      ))}
      <footer class="marks">
        <span>{words.legend}</span>
        {[...new Set(hops.map(({ state }) => state))].map((state) => (
          <Mark key={state} state={state} word={endingOf(state)} />
        ))}
        {scale.pauses.length > 0 && (
          <span>{words.pauses(scale.pauses.map(({ from, to }) => duration((to - from) / 1000)))}</span>
        )}
      </footer>
    </section>
  );
}

function Track({ lane, scale }: { lane?: Lane; scale: TimeScale }): JSX.Element {
  const { hops = [], steps = [] } = lane ?? {};
  const extent = ({ from, to }: Pick<TimeSpan, 'from' | 'to'>): Record<string, string> => ({
    '--from': `${scale.placeOf(from)}%`,
    width: `${scale.placeOf(to) - scale.placeOf(from)}%`,
  });
  return (
    <div class="track" role="img" aria-label={hops.map(describe).join('. ') || words.notStarted}>
      {scale.pauses.map((pause) => (
        <i key={pause.from} class="pause" style={extent(pause)} />
      ))}
      {hops.map((hop) => (
        <i key={hop.from} class={`hop ${hop.state}`} style={extent(hop)} title={describe(hop)}>
          <Shape state={hop.state} />
          <span>
            {labelOf(hop)} · {duration((hop.to - hop.from) / 1000)}
          </span>
        </i>
      ))}
      {steps.map((step) => (
        <i
          key={`${step.to}${step.label}${step.source}`}
          class={`step ${step.state}`}
          style={extent(step)}
          title={describe(step)}
        >
          <span>{step.label}</span>
        </i>
      ))}
    </div>
  );
}
