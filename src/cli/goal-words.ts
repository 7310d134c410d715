import { existsSync } from 'node:fs';
import { isUrl } from '../sources/source.js';
import { InputError } from '../system/errors.js';
import { shellWords } from '../workspace/paths.js';

/** A shell turns `--source guides/*.md` into one value of the flag and several operands, which are sources too. */
export function goalAndSources(operands: string[], flagged: string[] = []): { goal?: string; sources: string[] } {
  const paths = flagged.length > 0 && operands.length > 1 ? operands.filter(isSource) : [];
  const words = operands.filter((operand) => !paths.includes(operand));
  const [goal] = words;
  if (words.length > 1) {
    throw new InputError(
      `There are ${words.length} goals: ${shellWords(words)}. Put the goal in quotes, and check the path of each --source.`,
    );
  }
  if (goal !== undefined && /^\S+\.(ya?ml|json)$/i.test(goal)) {
    throw new InputError(`"${goal}" is a file's name, not a goal. For a plan file, type --file before it.`);
  }
  return { goal, sources: [...flagged, ...paths] };
}

function isSource(operand: string): boolean {
  return isUrl(operand) || existsSync(operand);
}
