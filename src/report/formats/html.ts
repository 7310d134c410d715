import markdownIt from 'markdown-it';
import type { Counts } from '../../results/table.js';
import { mayHaveFence } from '../../system/markdown.js';
import { oneLine } from '../../system/text.js';
import { fillTemplate } from '../../workspace/templates.js';
import type { Answer } from '../answer.js';
import { countedValues, countRows, readableHeader, readableRows } from '../cells.js';
import { documentOf } from '../document.js';
import { WORDS, type Words } from '../words.js';

const MAX_BARS = 200;
/** Markdown takes many times its size to parse, so a long list is drawn in pieces of about this length. */
const PIECE_LENGTH = 64 * 1024;

const markdown = markdownIt({ html: false }).disable('image');
const { escapeHtml } = markdown.utils;

/** One page with every table whole. It has no script and loads nothing. */
export function* asHtml(answer: Answer, file: string): Generator<string> {
  const { language, title } = answer;
  const words = WORDS[language];
  yield `<!doctype html>
<html lang="${language}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeHtml(oneLine(title))}</title>
<style>
${fillTemplate('output.css', {})}
</style>
</head>
<body>
`;
  let pending = '';
  let mayBeInCode = false;
  for (const block of documentOf(answer, file)) {
    if (typeof block !== 'string' || (!mayBeInCode && pending.length > PIECE_LENGTH && /^[-\d\n]/.test(block))) {
      yield markdown.render(pending);
      [pending, mayBeInCode] = ['', false];
    }
    if (typeof block === 'string') {
      pending += block;
      mayBeInCode ||= mayHaveFence(block);
    } else if ('counts' in block) yield* chartOf(block.counts, words);
    else {
      yield `<div class="sheet" tabindex="0"><table>\n${headOf(readableHeader(block.sheet))}`;
      for (const row of readableRows(block.sheet, words)) yield `<tr>${cellsOf(row)}</tr>\n`;
      yield '</table></div>\n';
    }
  }
  yield `${markdown.render(pending)}</body>\n</html>\n`;
}

/** The counts as a table, with a bar in each row. */
function* chartOf(counts: Counts, words: Words): Generator<string> {
  const [header, ...rows] = countRows(counts, words, MAX_BARS);
  const sizes = countedValues(counts, words, MAX_BARS).map(({ count }) => count);
  const most = Math.max(1, ...sizes);
  yield `<table class="chart">\n${headOf([...header, ''])}`;
  for (const [index, row] of rows.entries()) {
    const width = ((100 * (sizes[index] ?? 0)) / most).toFixed(1);
    yield `<tr>${cellsOf(row)}<td><svg aria-hidden="true"><rect width="${width}%" height="100%"/></svg></td></tr>\n`;
  }
  yield '</table>\n';
}

function headOf(header: string[]): string {
  return `<thead><tr>${cellsOf(header, 'th')}</tr></thead>\n`;
}

function cellsOf(row: string[], tag = 'td'): string {
  return row.map((cell) => `<${tag}>${escapeHtml(cell)}</${tag}>`).join('');
}
