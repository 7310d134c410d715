import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';
import PQueue from 'p-queue';
import type { Image, Model } from '../../models/model.js';
import { replaceFile } from '../../system/durable.js';
import { messageOf } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { Lease } from '../../system/lease.js';
import { findProgram } from '../../system/programs.js';
import { readText } from '../../system/read.js';
import { redact } from '../../system/secrets.js';
import type { Workspace } from '../../workspace/paths.js';
import type { Settings } from '../../workspace/settings.js';
import type { Transcriber } from '../read-bytes.js';
import type { Picture, Transcript } from '../reader.js';
import { visionText } from './vision.js';

const MAX_TRANSCRIPT_BYTES = 8 * 1024 * 1024;
const noEngine = (): string =>
  t`is a scan or a picture, which nothing here can read. Install tesseract, or set model.vision: true for a model that takes images.`;

export type Engine = 'model' | 'tesseract';

export interface TranscriberOptions {
  workspace: Workspace;
  settings: Settings;
  /** Without it, no call is paid for, even with `model.vision`. */
  model?: () => Model;
  /** Called for each picture that an engine has just tried. `picture` is its key in `problems`. */
  onRead?(read: { by: Engine; picture: string; problem?: string }): void;
  /** Those that are not to be tried again. */
  problems?: ReadonlyMap<string, string>;
}

/** Drawing and tesseract each keep a core busy, however many sources are being read. */
const cores = new PQueue({ concurrency: availableParallelism() });
const inFlight = new Map<string, Promise<Transcript>>();

/** What reads pictures under these settings. */
export function engineOf({ model }: Settings): Engine | undefined {
  return model.vision ? 'model' : findProgram('tesseract', '.') ? 'tesseract' : undefined;
}

/** Reads each picture once, and keeps its text in the workspace. */
export function transcriberOf({ workspace, settings, model, onRead, problems }: TranscriberOptions): Transcriber {
  return async (picture, signal) => {
    const vision = settings.model.vision ? model : undefined;
    const engine = vision ? 'model' : 'tesseract';
    const key = fileOf(workspace, picture, engine);
    const kept = (): Transcript | undefined => keptText(workspace, picture, engine);
    const read = async (): Promise<Transcript> => {
      const transcript = await (vision ? byModel(vision(), picture, signal) : byTesseract(picture, signal));
      if (transcript.problem === undefined) replaceFile(key, `${redact(transcript.text)}\n`);
      if (transcript.problem !== noEngine())
        onRead?.({ by: engine, picture: basename(key), problem: transcript.problem });
      return kept() ?? transcript;
    };
    // Two subtasks may have the same source, and a folder may hold two copies of a file.
    const problem = problems?.get(basename(key));
    const known = kept() ?? (problem === undefined ? inFlight.get(key) : { problem });
    if (known) return known;
    const reading = Lease.on(workspace, 'picture', picture.id).during(() => kept() ?? read());
    inFlight.set(key, reading);
    return reading.finally(() => inFlight.delete(key));
  };
}

/** Gives only the text that is kept, for a caller that must be quick and free. `onUnread` gets those that a run would read. */
export function keptTranscriber({ workspace, settings }: TranscriberOptions, onUnread?: () => void): Transcriber {
  return async (picture) => {
    const engine = engineOf(settings);
    const kept = keptText(workspace, picture, engine);
    if (kept || !engine) return kept ?? { problem: noEngine() };
    onUnread?.();
    return { text: `(to be read by ${engine === 'model' ? 'the model' : engine})` };
  };
}

/** It keeps nothing. */
export const byTesseract: Transcriber = (picture, signal) => {
  if (!findProgram('tesseract', '.')) return Promise.resolve({ problem: noEngine() });
  return cores.add(async () => {
    const image = await drawn(picture, signal);
    return 'problem' in image ? image : (await import('./tesseract.js')).tesseractText(image, signal);
  });
};

async function byModel(model: Model, picture: Picture, signal?: AbortSignal): Promise<Transcript> {
  const image = await cores.add(() => drawn(picture, signal));
  return 'problem' in image ? image : visionText(model, image, signal);
}

function drawn(picture: Picture, signal?: AbortSignal): Promise<Image | { problem: string }> {
  signal?.throwIfAborted();
  return picture.draw().catch((error) => ({ problem: messageOf(error) }));
}

/** A model's reading stands in for tesseract's, but not the other way round. */
export function keptText(workspace: Workspace, picture: Picture, engine?: Engine): Transcript | undefined {
  const engines: Engine[] = engine === 'model' ? [engine] : ['model', 'tesseract'];
  const file = engines.map((one) => fileOf(workspace, picture, one)).find(existsSync);
  return file ? { text: readText(file, MAX_TRANSCRIPT_BYTES).trim() } : undefined;
}

function fileOf(workspace: Workspace, { id }: Picture, engine: Engine): string {
  return join(workspace.transcripts, `${id}.${engine}.txt`);
}
