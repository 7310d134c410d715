import { type Project, projectJournal } from '../board/project.js';
import { placeSchema } from '../sources/place.js';
import { digestOf } from '../system/digest.js';
import type { Workspace } from '../workspace/paths.js';
import type { Findings } from './findings.js';
import { numbersCited } from './marks.js';
import type { Reference } from './references.js';

export interface KeptSynthesis {
  text: string;
  model: string;
  references: Reference[];
}

/** Journals the synthesis, so that it can be shown with no model and no output. Returns its digest. */
export function keepSynthesis(workspace: Workspace, project: Project, findings: Findings): string | undefined {
  if (!findings.synthesis) return undefined;
  const { text, model } = findings.synthesis;
  const cited = new Set(numbersCited(text));
  const references =
    findings.citations?.references.filter(({ number }) => cited.has(number)).map((one) => ({ ...one })) ?? [];
  const digest = digestOf(JSON.stringify([text, model, references])).slice(0, 16);
  if (digest !== project.last_report?.synthesis)
    projectJournal(workspace, project.name).append({ type: 'synthesis_written', digest, text, model, references });
  return digest;
}

/** That of the last report. */
export function keptSynthesis(workspace: Workspace, { name, last_report }: Project): KeptSynthesis | undefined {
  if (!last_report?.synthesis) return undefined;
  const all = [...projectJournal(workspace, name).readNewOf('synthesis_written')];
  const kept = all.findLast(({ digest }) => digest === last_report.synthesis);
  if (!kept) return undefined;
  const references = kept.references.map(({ number, source, ...place }) => ({
    number,
    source,
    ...placeSchema.safeParse(place).data,
  }));
  return { text: kept.text, model: kept.model, references };
}
