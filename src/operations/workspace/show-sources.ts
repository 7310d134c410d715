import { connectModel } from '../../models/connect.js';
import { managed } from '../../models/managed.js';
import type { Model } from '../../models/model.js';
import { estimateTokens } from '../../models/tokens.js';
import { locationsOf } from '../../planner/sources.js';
import { redactDocument } from '../../sources/document.js';
import { engineOf, keptTranscriber, transcriberOf } from '../../sources/pictures/transcriber.js';
import { kindOf, type Preview, previewOf } from '../../sources/preview.js';
import type { ReadOptions } from '../../sources/read-bytes.js';
import { redact } from '../../system/secrets.js';
import type { Workspace } from '../../workspace/paths.js';
import { loadSettings } from '../../workspace/settings.js';

export interface SourcesRequest extends Pick<ReadOptions, 'encoding' | 'sheet' | 'raw' | 'rows'> {
  sources: string[];
  /** Allows the calls that `model.vision` needs. Without it nothing is paid for. */
  vision?: boolean;
  onNotice?(text: string): void;
}

export interface ShownSource extends Preview {
  source: string;
  kind: string;
  tokens: number;
  /** Those that the model has yet to read. */
  pictures: number;
}

/** Each source as a model would be given it. */
export async function* showSources(workspace: Workspace, request: SourcesRequest): AsyncGenerator<ShownSource> {
  const settings = loadSettings(workspace);
  const locations = locationsOf(request.sources);
  let connected: Model | undefined;
  const model = (): Model =>
    (connected ??= managed(connectModel(settings), { settings, retry: request, gate: { run: workspace.run } }));
  for (const location of locations) {
    let pictures = 0;
    const transcriber =
      engineOf(settings) === 'model' && !request.vision
        ? keptTranscriber({ workspace, settings }, () => pictures++)
        : transcriberOf({ workspace, settings, model });
    const preview = await previewOf(location, { ...request, transcriber });
    const { gaps = [], ...rest } = redactDocument(preview);
    const tokens = estimateTokens(preview.text);
    yield { source: redact(location), kind: kindOf(location), tokens, pictures, gaps, ...rest };
  }
}
