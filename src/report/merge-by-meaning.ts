import * as z from 'zod';
import type { Project } from '../board/project.js';
import type { Model } from '../models/model.js';
import { jsonIn } from '../models/reply-json.js';
import { estimateTokens } from '../models/tokens.js';
import { type Aliases, meaningsOf, namedFields, valueCounts } from '../results/aliases.js';
import { likelyMatches, type Name } from '../results/likely-matches.js';
import { itemKey } from '../results/names.js';
import { acceptedMerges, type Pair } from '../results/same-names.js';
import { Fault } from '../system/errors.js';
import { t } from '../system/language.js';
import { clip } from '../system/text.js';
import type { Workspace } from '../workspace/paths.js';
import { fillTemplate } from '../workspace/templates.js';
import { type AliasesChange, aliasesPath, type KeptNames, readAliases, writeAliases } from './aliases-file.js';
import type { Findings } from './findings.js';
import { type Gathering, gatherFindings } from './gather.js';
import { reasonNotToCall } from './judge.js';
import { reportModel } from './report-model.js';

/** Of one list, in one aggregation, which bounds its cost. The most frequent go first. */
const MOST_NEW_NAMES = 5000;
/** A longer one is a statement, and is left alone. */
const LONGEST_NAME = 200;
const NAMES_IN_A_CALL = 64;
/** The names' share of the window. The reply may repeat each of them twice. */
const WINDOW_SHARE = 0.25;
/** The JSON around a name. */
const FRAME_TOKENS = 6;
const CALLS_AT_ONCE = 8;

/** A small model that is asked for groups sorts names by kind. It does better if it may call a pair different. */
const pairsSchema = z.array(z.object({ a: z.string(), b: z.string(), relation: z.enum(['same', 'different']) }));

interface MergeOptions {
  /** The person has asked for the model, whatever state the subtasks are in. */
  synthesis?: boolean;
  signal?: AbortSignal;
  onNotice?(text: string): void;
}

/** The items' names, or the values of one field in all the tables. */
interface List {
  field?: string;
  names: Name[];
  /** The names that the model has now compared, and the merges that came of it. */
  compared: string[];
  merges: Aliases[];
}

/**
 * `gatherFindings`, after a model has said which of the new names mean the same as others. The calls follow from the
 * data and the aliases file alone, and that is written last, so after a kill the same calls are recalled from the journal.
 */
export async function gatherMerged(
  workspace: Workspace,
  gathering: Gathering,
  options: MergeOptions,
): Promise<Findings> {
  const { project } = gathering;
  let findings = gatherFindings(gathering);
  if (!project?.merge_by_meaning) return findings;
  const kept = readAliases(workspace, project);
  const problems = new Set<string>();
  const lists = countsIn(findings).map(({ field, counts }): List => {
    const names = namesOf(counts, project, kept.of(field));
    const later = new Set(names.filter(({ isNew }) => isNew).slice(MOST_NEW_NAMES));
    if (later.size > 0)
      problems.add(
        t`${MOST_NEW_NAMES} new names are compared at a time. For the other ${later.size}, aggregate again.`,
      );
    return { field, names: names.filter((name) => !later.has(name)), compared: [], merges: [] };
  });
  const open = lists.filter(({ names }) => names.length > 1 && names.some(({ isNew }) => isNew));
  if (open.length > 0) {
    try {
      const reason = options.synthesis ? undefined : reasonNotToCall(findings);
      if (reason) throw new Fault('other', reason);
      const model = reportModel(workspace, project, options.onNotice);
      await compareAll(open, { model, goal: project.goal, signal: options.signal, problems });
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      problems.add(error.message);
    }
  }

  // Read again, because a person may have corrected it during the calls.
  const now = readAliases(workspace, project);
  const file = aliasesPath(workspace, project.name);
  const changes = lists.flatMap((list) => changeOf(list, now.of(list.field)) ?? []);
  if (changes.length > 0 || now.file !== file) writeAliases(workspace, project, changes);
  if (lists.some(({ merges }) => merges.length > 0)) findings = gatherFindings(gathering);
  const problem = [...problems].slice(0, 3).join(' ') || undefined;
  if (problem) options.onNotice?.(t`Some names were not merged by meaning. ${problem}`);
  const groups = findings.merges?.groups ?? [];
  return { ...findings, merges: groups.length > 0 || problem ? { file, groups, problem } : undefined };
}

function countsIn({ layout, items, tables }: Findings): { field?: string; counts: [string, number][] }[] {
  const fields = [...new Set(tables.flatMap(namedFields))];
  return [
    { counts: layout === 'rank' ? items.map(({ name, count }) => [name, count]) : [] },
    ...fields.map((field) => ({ field, counts: [...valueCounts(tables, field)] })),
  ];
}

/** Most frequent first, and then by spelling, so that the order of the data makes no difference. */
function namesOf(counts: [string, number][], project: Project, { aliases, compared }: KeptNames): Name[] {
  const known = new Set([...meaningsOf(project.aliases, aliases).keys(), ...(compared ?? []).map(itemKey)]);
  return counts
    .filter(([name]) => name && name.length <= LONGEST_NAME)
    .map(([name, count]) => ({ name, count, isNew: compared !== undefined && !known.has(itemKey(name)) }))
    .sort((a, b) => b.count - a.count || (a.name < b.name ? -1 : 1));
}

interface Comparing {
  model: Model;
  goal: string;
  signal?: AbortSignal;
  problems: Set<string>;
}

/** A reply that is of no use costs only its own names. After a fault that the next call would meet too, none is begun. */
async function compareAll(lists: List[], comparing: Comparing): Promise<void> {
  const room = comparing.model.contextTokens * WINDOW_SHARE;
  const sizeOf = ({ name }: Name): number =>
    Math.max(1 / NAMES_IN_A_CALL, (estimateTokens(name) + FRAME_TOKENS) / room);
  const calls = lists.flatMap((list) => likelyMatches(list.names, sizeOf).map((batch) => ({ list, batch })));
  const { default: PQueue } = await import('p-queue');
  let isHopeless = false;
  const replies = await new PQueue({ concurrency: CALLS_AT_ONCE }).addAll(
    calls.map(({ list, batch }) => async () => {
      try {
        return isHopeless ? undefined : await pairsIn(batch, list.field, comparing);
      } catch (error) {
        if (!(error instanceof Fault)) throw error;
        isHopeless ||= error.kind === 'network' || error.kind === 'permanent';
        comparing.problems.add(error.message);
        return undefined;
      }
    }),
  );
  for (const [index, { list, batch }] of calls.entries()) {
    const pairs = replies[index];
    if (!pairs) continue;
    const merges = acceptedMerges(batch, pairs);
    if (Object.keys(merges).length > 0) list.merges.push(merges);
    list.compared.push(...batch.map(({ name }) => name));
  }
}

async function pairsIn(batch: Name[], field: string | undefined, { model, goal, signal }: Comparing): Promise<Pair[]> {
  if (batch.length < 2) return [];
  const names = batch.map(({ name }) => name).sort((a, b) => (itemKey(a) < itemKey(b) ? -1 : 1));
  const content = fillTemplate('prompts/same-names.md', { goal: clip(goal, 300), field, names });
  // The bound keeps a model from listing every possible pair.
  const { $schema: _, ...schema } = z.toJSONSchema(z.object({ pairs: pairsSchema.max(names.length) }));
  const { text } = await model.complete({
    messages: [{ role: 'user', content }],
    schema,
    temperature: 0,
    signal,
  });
  const reply = z.object({ pairs: pairsSchema }).safeParse(jsonIn(text));
  if (!reply.success) throw new Fault('other', t`The reply of ${model.name} was not a list of pairs of names.`);
  // A weak model may call one pair both.
  const { pairs } = reply.data;
  const keyOf = ({ a, b }: (typeof pairs)[number]): string => [a, b].map(itemKey).sort().join('\n');
  const denied = new Set(pairs.filter(({ relation }) => relation === 'different').map(keyOf));
  return pairs.filter((pair) => !denied.has(keyOf(pair))).map(({ a, b }) => [a, b]);
}

/** What to write for a list, if anything. A merge is dropped where the file already has its name under another. */
function changeOf({ field, names, compared, merges }: List, kept: KeptNames): AliasesChange | undefined {
  const added = kept.compared ? compared : names.map(({ name }) => name);
  if (added.length === 0) return undefined;
  const meanings = meaningsOf(kept.aliases);
  const groups = new Map(Object.entries(kept.aliases));
  const grown = merges
    .flatMap((aliases) => Object.entries(aliases))
    .flatMap(([name, others]) => {
      const shown = meanings.get(itemKey(name)) ?? name;
      const free = itemKey(shown) === itemKey(name) ? others.filter((other) => !meanings.has(itemKey(other))) : [];
      return free.length > 0 ? [[shown, [...(groups.get(shown) ?? []), ...free]] as const] : [];
    });
  return {
    field,
    aliases: Object.fromEntries(grown) as Aliases,
    compared: [...new Set([...(kept.compared ?? []), ...added])].sort(),
  };
}
