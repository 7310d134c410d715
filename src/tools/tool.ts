import type { ToolOffer } from '../models/model.js';

export interface Tool extends ToolOffer {
  /** Checks `args` itself. A failure is a thrown error whose message a model or a person can act on. */
  run(args: unknown, signal?: AbortSignal): Promise<string>;
}

/** The tools of one run, by name. */
export type Toolbox = ReadonlyMap<string, Tool>;
