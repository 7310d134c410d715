import { existsSync, statSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { type ClosedUnit, type KeptAs, MAX_UNIT_BYTES } from '../../board/data-file.js';
import type { Task } from '../../board/subtask.js';
import { type WrittenFile, WrittenFiles } from '../../board/written-files.js';
import type { Model } from '../../models/model.js';
import { unwrapped } from '../../results/unwrap.js';
import type { Span, Unread } from '../../sources/document.js';
import { digestOf } from '../../system/digest.js';
import { removeLeftovers, replaceFile } from '../../system/durable.js';
import { Fault, InputError } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { readText } from '../../system/read.js';
import { realPath } from '../../system/real-paths.js';
import type { Workspace } from '../../workspace/paths.js';

/** A source, or the whole of a subtask that has none. */
export interface WholeUnit {
  key: string;
  source?: string;
  /** Its place among the subtask's sources, from 1. */
  position?: number;
  text?: string;
  places?: Span[];
  /** While its source has any, the unit stays open. */
  gaps?: Unread[];
  /** Absent where the unit must not run again unasked. */
  fileDigest?: string;
  /** What a prompt calls the source. */
  name?: string;
  /** A reference may name a line of the text. */
  hasLines?: boolean;
  recipe: string;
  /** Its file, under `write_to`. */
  target?: string;
}

/** A file that is there: as we wrote it, or else a person's. */
type Present = { text: string } & ({ record: WrittenFile; kept?: undefined } | { kept: KeptAs });

/** The files of a subtask with `write_to`. One that is not as we wrote it is never touched. */
export class UnitFiles {
  private readonly written: WrittenFiles;
  private readonly swept = new Set<string>();

  constructor(
    workspace: Workspace,
    private readonly task: Task,
  ) {
    this.written = new WrittenFiles(workspace);
  }

  look({ target, recipe }: WholeUnit): Present | undefined {
    if (!target) return undefined;
    // The path was a real one when it was approved.
    const real = realPath(target);
    if (real !== target) {
      throw new Fault('permanent', t`${target} now leads to ${real}, which was not approved. Remove the link.`);
    }
    if (!existsSync(target)) return undefined;
    const text = textIn(target);
    const digest = text !== undefined && digestOf(text);
    const records = this.written.at(relative(this.task.cwd, target));
    const record = records.findLast((one) => one.digest === digest);
    if (record) return { text: text ?? '', record };
    const last = records.findLast(({ file }) => file === target);
    return { text: text ?? '', kept: !last ? 'foreign' : last.recipe === recipe ? 'edited' : 'outdated' };
  }

  /** Says why, if the file is kept instead. */
  write(unit: WholeUnit, parts: ClosedUnit[]): KeptAs | undefined {
    const { target: file, recipe, source } = unit;
    const present = this.look(unit);
    if (!file || present?.kept) return present?.kept;
    const text = fileText(unit, parts);
    const { cwd, write_to: pattern, id: subtask } = this.task;
    const isSame = present?.text === text;
    if (isSame && present.record.recipe === recipe) return undefined;
    const path = relative(cwd, file);
    const no_reuse = !isOfRecipe(parts, recipe) || undefined;
    // The record goes first, so that no file of ours is ever taken for a person's.
    this.written.add({ file, path, digest: digestOf(text), recipe, no_reuse, source, pattern, subtask });
    if (!this.swept.has(dirname(file))) removeLeftovers(dirname(file));
    this.swept.add(dirname(file));
    if (!isSame) replaceFile(file, text, present && statSync(file).mode);
    return undefined;
  }
}

/** A skill or a model that was changed halfway leaves parts of two recipes. */
export function isOfRecipe(parts: ClosedUnit[], recipe: string | undefined): boolean {
  return parts.every(({ header: { no_reuse, kept, digest = recipe } }) => !no_reuse && !kept && digest === recipe);
}

/** Replies come trimmed, so between two parts goes the space that the source had at the cut. */
export function fileText({ text: source = '', target }: WholeUnit, parts: ClosedUnit[]): string {
  let joined = '';
  let gap = '';
  let from = 0;
  for (const { header, text: reply } of parts) {
    const text = unwrapped(reply, source.slice(from, header.read_to), target);
    from = header.read_to ?? from;
    if (text.trim()) joined += joined ? gap + text.trim() : text.trimEnd();
    gap = header.read_to === undefined ? '' : spaceAround(source, header.read_to);
  }
  return joined && `${joined.replace(/^\ufeff?[\r\n]*/, '').replace(/\r\n?/g, '\n')}\n`;
}

function spaceAround(text: string, at: number): string {
  return text.slice(text.slice(0, at).trimEnd().length, text.length - text.slice(at).trimStart().length);
}

/** Line ends and a BOM do not count as an edit, since git and editors change them unasked. */
function textIn(file: string): string | undefined {
  try {
    return statSync(file).isFile() ? readText(file, MAX_UNIT_BYTES) : undefined;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Elsewhere a short reply may do, or an agent is asked to be briefer. A file with its end missing looks finished. */
export function wholeRepliesOnly(model: Model): Model {
  return {
    ...model,
    async complete(request) {
      const reply = await model.complete(request);
      if (reply.toolCalls.length > 0 || !reply.isCutOff) return reply;
      const flaw = t`the reply of ${model.name} was cut off at its length limit`;
      throw new Fault('other', t`No file was written: ${flaw}. Raise the limit, or use another model.`, {
        blame: 'input',
      });
    },
  };
}
