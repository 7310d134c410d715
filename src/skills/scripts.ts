import { basename, extname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { digestOf } from '../system/digest.js';
import { readText } from '../system/read.js';
import type { Catalog } from './catalog.js';
import { MAX_SKILL_BYTES, type Skill } from './skill.js';
import { skillsOf, workingStep } from './step.js';

// Only scripts count, because programs leave caches and results in their own folder.
const SCRIPT = /\.([cm]?[jt]s|py|sh|bash|zsh|ps1|rb|pl|php|lua|r|awk|jq)$/i;
const INSTALLED = ['**/node_modules/**', '**/site-packages/**', '**/venv/**'];
const MAX_DEPTH = 6;

/**
 * A digest of the skill and of every script in its folder or in those of the skills that it names. A failed run is
 * resumed by `skill.digest` instead, so that fixing a script does not restart it.
 */
export function digestWithScripts(skill: Skill, catalog: Catalog): string {
  const skills = [skill, ...skill.steps.flatMap(skillsOf).map((name) => catalog.get(name, skill))];
  const assembled = new Set(skills.flatMap(assembledBy));
  const scripts = catalog.foldersOf(skill).flatMap((folder) => scriptsIn(folder, assembled));
  return scripts.length > 0 ? digestOf(JSON.stringify([skill.digest, scripts])) : skill.digest;
}

/** The names of the files that its steps write afresh for each run. */
function assembledBy({ entrypoint, steps }: Skill): string[] {
  const works = steps.map(workingStep);
  const entrypoints = [entrypoint, ...works.map((work) => (work.kind === 'skill_exec' ? work.entrypoint : undefined))];
  return entrypoints.flatMap((one) => one?.assemble ?? []).map(({ into }) => basename(into));
}

function scriptsIn(folder: string, assembled: Set<string>): [path: string, digest: string][] {
  return globSync('**', { cwd: folder, deep: MAX_DEPTH, ignore: INSTALLED })
    .filter((path) => (SCRIPT.test(path) || !extname(path)) && !assembled.has(basename(path)))
    .sort()
    .flatMap((path) => {
      const text = textOf(join(folder, path));
      return SCRIPT.test(path) || text.startsWith('#!') ? [[path, digestOf(text)]] : [];
    });
}

/** Normalised, because line ends and a BOM differ between checkouts. */
function textOf(file: string): string {
  try {
    return readText(file, 16 * MAX_SKILL_BYTES);
  } catch {
    // It is binary or unreadable. The step that runs it reports that.
    return '';
  }
}
