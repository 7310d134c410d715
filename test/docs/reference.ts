import type { Command, Option } from 'commander';

/** The part of a JSON Schema that the reference shows. */
export interface Schema {
  description?: string;
  default?: unknown;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema;
  items?: Schema;
  anyOf?: Schema[];
}

/** The page with `generated` between its two markers. */
export function withGenerated(page: string, generated: string): string {
  const marked = /(<!-- generated.*?-->\n).*(<!-- end -->)/s;
  if (!marked.test(page)) throw new Error('The page has lost a marker.');
  return page.replace(marked, (_, start, end) => `${start}\n${generated}\n\n${end}`);
}

/** The keys of a mapping, also where it is one form of a value, or the entry of a list or a record. */
export function keysOf({ properties, anyOf = [], items, additionalProperties }: Schema): Record<string, Schema> {
  const inner = [...anyOf, items, additionalProperties].flatMap((form) => (form ? [keysOf(form)] : []));
  return properties ?? Object.assign({}, ...inner);
}

/**
 * A nested list of keys. An inner key that was listed before is left out, and so is one that has no description and
 * is named in the description above it. Any other key without a description is an error.
 */
export function keyList(keys: Record<string, Schema>, listed = new Set<string>()): string {
  const lines = (level: Record<string, Schema>, depth: number, above: string, prefix = ''): string[] =>
    Object.entries(level).flatMap(([name, key]) => {
      const { description } = key;
      const inner = keysOf(key);
      const identity = JSON.stringify([name, description]);
      if (depth > 0 && listed.has(identity)) return [];
      listed.add(identity);
      if (description)
        return [
          `${'  '.repeat(depth)}- \`${prefix}${name}\`${defaultOf(key)}: ${description}`,
          ...lines(inner, depth + 1, description),
        ];
      if (!above.includes(`\`${name}\``) && Object.keys(inner).length === 0)
        throw new Error(`The key ${prefix}${name} has no description. Add .describe() to its schema.`);
      return lines(inner, depth, above, `${prefix}${name}.`);
    });
  return lines(keys, 0, '').join('\n');
}

const defaultOf = (key: Schema): string =>
  key.default === undefined || typeof key.default === 'object' ? '' : ` (\`${key.default}\`)`;

/** Every command that `--help` shows. A flag is described under the first command that has it. */
export function commandList(program: Command): string {
  const help = program.createHelp();
  const below = (parent: Command): Command[] =>
    help
      .visibleCommands(parent)
      .filter((command) => command.name() !== 'help')
      .flatMap((command) => [command, ...below(command)]);
  // A command with only subcommands does nothing itself.
  const commands = below(program).filter((command) => command.commands.length === 0 || command.options.length > 0);
  const headingOf = (command: Command): string =>
    command.parent?.name() === 'tasks' ? command.helpGroup().replace(/:$/, '') : 'Other commands';
  const owners = new Map<string, string>();

  function entry(command: Command): string {
    const name = nameOf(command);
    const usage = command
      .usage()
      .replace(/\[(options|command)\]/g, '')
      .trim();
    const own: string[] = [];
    const shared = new Map<string, string[]>();
    for (const option of command.options.filter(({ hidden }) => !hidden)) {
      const line = `- \`${option.flags}\`: ${meaningOf(option)}`;
      const owner = owners.get(line);
      if (owner) shared.set(owner, [...(shared.get(owner) ?? []), `\`${option.long}\``]);
      else {
        owners.set(line, name);
        own.push(line);
      }
    }
    const borrowed = [...shared].map(([owner, flags]) => `- ${flags.join(', ')}: see \`${owner}\``);
    return [`**\`${`${name} ${usage}`.trim()}\`**: ${command.description()}`, ...own, ...borrowed].join('\n');
  }

  return [...new Set(commands.map(headingOf))]
    .flatMap((heading) => [`## ${heading}`, ...commands.filter((one) => headingOf(one) === heading).map(entry)])
    .join('\n\n');
}

const nameOf = (command: Command): string =>
  command.parent?.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name();

function meaningOf({ description, argChoices, defaultValue }: Option): string {
  const choices = argChoices ? `${argChoices.join(' or ')}, ` : '';
  return `${choices}${description}${defaultValue === undefined ? '' : `; default: \`${defaultValue}\``}`;
}
