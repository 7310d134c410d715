import { statSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { globSync } from 'tinyglobby';
import { digestOf } from '../system/digest.js';
import { InputError } from '../system/errors.js';
import { t } from '../system/language.js';
import { PACKAGE_ROOT } from '../system/package-root.js';
import { readText } from '../system/read.js';
import { commandLine, type Workspace } from '../workspace/paths.js';
import type { Settings } from '../workspace/settings.js';
import { describeFindings } from './findings.js';
import { findingsOf } from './plan.js';
import { MAX_SKILL_BYTES, readSkillFile, type Skill, type SkillFile } from './skill.js';
import { skillsOf } from './step.js';

const MAX_DEPTH = 6;

const BUNDLE = join(PACKAGE_ROOT, 'skills');

export const isBundled = ({ dir }: Skill): boolean => dirname(dir) === BUNDLE;

/** OpenSquilla's conventions for prompts and final text apply to these. The bundled skills word their own. */
export const isInstalledMeta = (skill: Skill): boolean => skill.kind === 'meta' && !isBundled(skill);

let bundledFiles: string[] | undefined;

/** The skills of `extraFolders`, the workspace, the configured folders and the bundle. The first of a name wins. */
export function loadCatalog(workspace: Workspace, settings: Settings, extraFolders: string[] = []): Catalog {
  const folders = [...extraFolders, workspace.skills, ...settings.skill_dirs];
  bundledFiles ??= skillFilesIn(BUNDLE);
  return new Catalog([...new Set([...folders.flatMap(skillFilesIn), ...bundledFiles])], workspace);
}

/** Every SKILL.md in a folder and its subfolders, the shallowest first. A file stands for itself. */
export function skillFilesIn(folder: string): string[] {
  const stats = statSync(folder, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats ? [folder] : [];
  const options = { cwd: folder, deep: MAX_DEPTH, caseSensitiveMatch: false, ignore: ['**/node_modules/**'] };
  const depthOf = (file: string): number => file.split('/').length;
  return globSync('**/SKILL.md', options)
    .sort()
    .sort((a, b) => depthOf(a) - depthOf(b))
    .map((file) => resolve(folder, file));
}

/** Parses a file only when it is asked for, because each subagent process needs one or two of them. */
export class Catalog {
  private readonly parsed = new Map<string, SkillFile>();
  private readonly linked = new Set<SkillFile>();
  private readonly lookups = new Map<string, SkillFile | undefined>();

  constructor(
    readonly files: readonly string[],
    private readonly workspace: Workspace,
  ) {}

  /** A valid skill, or an `InputError`. `from` is the skill that refers to it, whose subfolders are searched first. */
  get(name: string, from?: Skill): Skill {
    const found = this.find(name, from);
    if (!found) {
      // A file that cannot be parsed goes by its folder's name, which need not be the one that it declares.
      const unreadable = this.files.flatMap((file) => (mayBeNamed(file, name) && this.parse(file).unreadable) || []);
      if (unreadable.length > 0) throw InputError.listing(t`The skill ${name} needs mending`, unreadable);
      const listing = commandLine(this.workspace, 'skills', 'list');
      throw new InputError(t`There is no skill named ${name}. Put it in ${this.workspace.skills}, or see: ${listing}`);
    }
    const errors = errorsOf(this.link(found));
    if (errors.length > 0) throw InputError.listing(t`The skill ${name} needs mending`, errors);
    return found.skill;
  }

  /** The valid skills, sorted by name. */
  list(): Skill[] {
    return this.entries()
      .filter((entry) => errorsOf(entry).length === 0)
      .map(({ skill }) => skill);
  }

  /** Its own folder and those of the skills that it names, which hold the files that their instructions refer to. */
  foldersOf(skill: Skill): string[] {
    return [...new Set([skill.dir, ...skill.steps.flatMap(skillsOf).map((name) => this.get(name, skill).dir)])];
  }

  /** The first file of each name, valid or not, sorted by name. */
  entries(): SkillFile[] {
    const byName = new Map(this.files.toReversed().map((file) => [this.parse(file).skill.name, file]));
    return [...byName.keys()].sort().map((name) => this.inspect(byName.get(name) as string));
  }

  /** One file with all its findings, whether or not another hides its name. */
  inspect(file: string): SkillFile {
    return this.link(this.parse(file));
  }

  /** The file that a name refers to, valid or not. */
  find(name: string, from?: Skill): SkillFile | undefined {
    if (from?.kind === 'standard' && from.name === name) return this.parse(from.file);
    const key = `${from?.file}\n${name}`;
    if (!this.lookups.has(key)) {
      const own = from ? this.files.filter((file) => file !== from.file && file.startsWith(from.dir + sep)) : [];
      const file = [...own, ...this.files].find(
        (each) => mayBeNamed(each, name) && this.parse(each).skill.name === name,
      );
      this.lookups.set(key, file === undefined ? undefined : this.parse(file));
    }
    return this.lookups.get(key);
  }

  private parse(file: string): SkillFile {
    const entry = this.parsed.get(file) ?? readSkillFile(file);
    this.parsed.set(file, entry);
    return entry;
  }

  /** Checks the skills that a MetaSkill names, and takes them into its digest. */
  private link(entry: SkillFile): SkillFile {
    const { skill } = entry;
    if (skill.kind !== 'meta' || this.linked.has(entry)) return entry;
    this.linked.add(entry);
    const digests = new Set([skill.digest]);
    for (const step of skill.steps) {
      const findings = findingsOf(step, entry.findings).at('skill');
      for (const name of skillsOf(step).filter(Boolean)) {
        const used = this.find(name, skill);
        if (!used) {
          findings.error('skill_not_found', t`there is no skill named ${name}. Install it, or mend the name.`);
        } else if (used.skill.kind === 'meta') {
          findings.error('nested_meta_skill', t`${name} is a MetaSkill, and a step may use only a standard skill.`);
        } else if (errorsOf(used).length > 0) {
          findings.error('skill_not_found', t`the skill ${name} is not valid. Mend ${used.skill.file}.`);
        } else digests.add(used.skill.digest);
      }
    }
    skill.digest = digestOf([...digests].join());
    return entry;
  }
}

export function errorsOf(entry: SkillFile): string[] {
  if (entry.unreadable) return [entry.unreadable];
  const errors = entry.findings.all.filter(({ severity }) => severity === 'error');
  return describeFindings(errors, { file: entry.skill.file, yaml: entry.yaml });
}

/** A quick check, without parsing, of whether the folder's name or a `name:` line could match. */
function mayBeNamed(file: string, name: string): boolean {
  if (basename(dirname(file)) === name) return true;
  try {
    const values = readText(file, MAX_SKILL_BYTES).match(/\bname["']?\s*:[\s>|-]*.*/gi) ?? [];
    return values.some((value) => value.includes(name));
  } catch {
    return false;
  }
}
