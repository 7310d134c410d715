import type { Model } from '../models/model.js';
import { estimateTokens } from '../models/tokens.js';
import { nextPart } from '../subagent/units/parts.js';
import { Fault } from '../system/errors.js';
import { fillTemplate } from '../workspace/templates.js';
import { checkSynthesis } from './cited-synthesis.js';
import { cellsOf, cited, type Findings, isCited, isRanked, type Synthesis, shortfallOf, textsOf } from './findings.js';
import { withNumbers } from './marks.js';

/** The data's share of the window. The rest is for the instructions and the reply. */
const WINDOW_SHARE = 0.5;

/** A piece of the data. Its label is repeated wherever it has to be cut, so that no part loses its source. */
export interface Passage {
  label: string;
  text: string;
}

export interface SynthesisRequest {
  model: Model;
  instructions?: string;
  /** What is left of the budget. */
  tokens: number;
  signal?: AbortSignal;
  onNotice?(text: string): void;
}

/** A model's summing-up of the data alone. Data that exceeds the window is first condensed, part by part. */
export async function synthesise(findings: Findings, request: SynthesisRequest): Promise<Synthesis> {
  const { model, instructions, signal } = request;
  const room = Math.floor(model.contextTokens * WINDOW_SHARE);
  const unfinished = shortfallOf(findings).unfinished.map(({ name }) => name);
  const write = async (data: string, words?: number): Promise<string> => {
    const values = { goal: findings.title, instructions, unfinished: unfinished.slice(0, 20), data, words };
    const content = fillTemplate('prompts/synthesis.md', { ...values, isCited: isCited(findings) });
    const { text, isCutOff } = await model.complete({ messages: [{ role: 'user', content }], signal });
    if (isCutOff) throw new Fault('other', `The reply of ${model.name} was cut off at its length limit.`);
    return text.trim();
  };

  let passages = (): Iterable<Passage> => passagesOf(findings);
  let count = countParts(passages(), room, request.tokens);
  while (count > 1) {
    request.onNotice?.(`The data exceeds the model's window, so it is condensed in ${count} parts.`);
    const notes: Passage[] = [];
    const words = Math.min(600, Math.floor(room / 8));
    for (const part of partsOf(passages(), room)) notes.push({ label: '', text: await write(part, words) });
    passages = () => notes;
    const before = count;
    count = countParts(notes, room, Number.POSITIVE_INFINITY);
    if (count >= before) throw new Fault('other', `The notes of ${model.name} were no shorter than the data.`);
  }
  const [data = ''] = partsOf(passages(), room);
  const sources = findings.shares.filter((share) => share.mentions || share.hasProse);
  const text = await write(data);
  const { citations, shares } = findings;
  return {
    ...(citations && isCited(findings) ? checkSynthesis(text, citations, shares) : { text }),
    model: model.name,
    sources: sources.map(({ subtask }) => subtask.name),
  };
}

/** The ranking, then the texts. A subtask's name is shown only where there may be no number to cite in its place. */
export function* passagesOf(findings: Findings): Generator<Passage> {
  if (isRanked(findings)) {
    for (const [index, item] of findings.items.entries()) {
      const { name, notes } = cellsOf(findings, item);
      const label = `${withNumbers('', item.references) || `[${item.sources.join(', ')}]`} `;
      yield { label, text: `#${index + 1} ${name} (×${item.count}) ${notes}`.trim() };
    }
    for (const { name, note, source, references } of findings.laterNotes())
      yield { label: `${withNumbers('', references) || `[${source}]`} `, text: cited(findings, `${name}: ${note}`) };
  }
  for (const share of findings.shares) {
    const label = share.hasUncited ? `[${share.subtask.name}]\n` : '\n';
    for (const text of textsOf(findings, share)) yield { label, text };
  }
}

export function* partsOf(passages: Iterable<Passage>, room: number): Generator<string> {
  let part = '';
  let used = 0;
  for (const passage of passages) {
    const label = estimateTokens(passage.label) > room / 2 ? nextPart(passage.label, 0, room / 2) : passage.label;
    const labelTokens = estimateTokens(label) + 1;
    for (let from = 0; from < passage.text.length; ) {
      const piece = nextPart(passage.text, from, room - labelTokens);
      from += piece.length;
      const tokens = labelTokens + estimateTokens(piece);
      if (part && used + tokens > room) {
        yield part;
        [part, used] = ['', 0];
      }
      part += `${label}${piece}\n`;
      used += tokens;
    }
  }
  if (part) yield part;
}

/** Refuses work that the budget could only half pay for. */
function countParts(passages: Iterable<Passage>, room: number, budget: number): number {
  let count = 0;
  let tokens = 0;
  for (const part of partsOf(passages, room)) {
    count++;
    tokens += estimateTokens(part);
    if (tokens > budget)
      throw new Fault('permanent', "The data is more than the rest of the project's budget pays for.");
  }
  return count;
}
