import matter from 'gray-matter';
import { InputError } from './errors.js';
import { t } from './language.js';

/** The YAML text above a Markdown body, unparsed, so that the caller can keep line numbers. Empty if there is none. */
export function splitFrontMatter(text: string, label: string): { yaml: string; body: string } {
  // gray-matter evaluates `---js` blocks, so only a bare or YAML fence may reach it.
  const language = /^---(?!-)(.*)/.exec(text)?.[1]?.trim().toLowerCase() ?? '';
  if (!['', 'yaml', 'yml'].includes(language)) {
    throw new InputError(t`${label}: front matter must be YAML. Open it with a line that holds only ---.`);
  }
  const file = matter(text, { engines: { yaml: () => ({}) } });
  return { yaml: file.matter ?? '', body: file.content };
}
