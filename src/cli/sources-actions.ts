import { isAbsolute, relative } from 'node:path';
import { type ShownSource, type SourcesRequest, showSources } from '../operations/workspace/show-sources.js';
import { figure } from '../report/words.js';
import { isWithin } from '../system/real-paths.js';
import { oneLine } from '../system/text.js';
import { EXIT, type Invocation, notify, type Output, printable } from './action.js';

type Flags = Omit<SourcesRequest, 'sources'> & { summary?: boolean; lines?: boolean; json?: boolean };

/** Prints each source as it is read, so that a large folder is never held whole. */
export async function sources({ workspace, args, options }: Invocation<Flags>): Promise<Output> {
  const all: object[] = [];
  const total = { sources: 0, tokens: 0, gaps: 0 };
  for await (const shown of showSources(workspace, { ...options, sources: args, onNotice: notify })) {
    const { text, places, ...summary } = shown;
    total.sources++;
    total.tokens += shown.tokens;
    total.gaps += shown.gaps.length;
    if (options.json) all.push(options.summary ? summary : shown);
    else process.stdout.write(printable(describe(shown, options)));
  }
  return {
    json: { sources: all, tokens: total.tokens, gaps: total.gaps },
    text: `${counted(total.sources, 'source')}, about ${counted(total.tokens, 'token')}, ${counted(total.gaps, 'gap')}`,
    exit: total.gaps > 0 ? EXIT.waiting : EXIT.done,
  };
}

function describe(
  { source, kind, text, places, tokens, pictures, gaps, notices = [] }: ShownSource,
  flags: Flags,
): string {
  const name = isAbsolute(source) && isWithin(process.cwd(), source) ? relative('.', source) : source;
  const sizes = (['page', 'slide', 'row'] as const).flatMap((unit) => {
    const count = places.filter((place) => place[unit] && !place.attachment).length;
    return count > 0 ? counted(count, unit) : [];
  });
  const lines = [
    `${flags.summary ? '' : '== '}${oneLine(name)}: ${[kind, ...sizes, `about ${counted(tokens, 'token')}`].join(', ')}`,
    ...(pictures > 0
      ? [`  ${counted(pictures, 'picture')} for the model to read. To see their text, add --vision.`]
      : []),
    ...gaps.map(({ reason }) => `  ⚠️ Gap: ${oneLine(reason)}`),
    ...notices.map((notice) => `  ⚠️ ${oneLine(notice)}`),
  ];
  if (flags.summary) return `${lines.join('\n')}\n`;
  const numbered = (): string =>
    text
      .trimEnd()
      .split('\n')
      .map((line, index) => `${String(index + 1).padStart(5)}  ${line}`)
      .join('\n');
  return `${[...lines, ...(text ? [flags.lines ? numbered() : text.trimEnd()] : [])].join('\n')}\n\n`;
}

function counted(count: number, thing: string): string {
  return `${figure(count)} ${thing}${count === 1 ? '' : 's'}`;
}
