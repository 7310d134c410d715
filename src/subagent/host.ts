import { ProjectSlots, type Slots } from '../models/slots.js';
import { workspaceAt } from '../workspace/paths.js';
import type { Brief } from './launch/launcher.js';

/** What a hop needs from the place where it runs. */
export interface HopHost {
  /** The path or URL at which a source's bytes can be read. */
  locate(location: string): string;
  /** The folder that recipes take for the task's `cwd`, so that a unit has the same recipe wherever it runs. */
  readonly planFolder?: string;
  /** Where the text of pictures is kept, if the workspace's own folder would not outlast the hop. */
  readonly transcripts?: string;
  /** Resolves once the board has all that the hop has written, and the hop has the board's notes and spending. */
  readonly settle?: () => Promise<void>;
  /** The `run` folder whose gates the hop's calls pass. */
  readonly run: string;
  /** The project's limit on model calls in flight. */
  readonly slots: Slots;
  /** The host is shutting down, so the hop should start no more units. */
  readonly isLeaving: boolean;
  /** Throws a `Suspension` if the hop must go on elsewhere to have subagents of its own. */
  beforeNesting?(): void;
  /** Called when the hop's work is over. It frees the hop's slots. */
  close(): void;
}

/** The board's own machine. */
export function localHost({ workspace, project, parallel }: Brief): HopHost {
  const { run } = workspaceAt(workspace);
  const slots = new ProjectSlots({ run }, project.name, parallel);
  return { locate: (location) => location, run, slots, isLeaving: false, close: () => slots.close() };
}
