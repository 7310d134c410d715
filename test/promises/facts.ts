// A surface is told as plain sentences, so that "still offers" is "still has each of them".

/** A program branches on these, so where one holds a single word, that is promised too. */
const WORDS = new Set([
  'state',
  'status',
  'tag',
  'outcome',
  'kind',
  'reaches',
  'type',
  'cause',
  'complete',
  'approved',
  'valid',
  'isError',
]);

/** Each field of a JSON value, by its path, with its type. */
export function fieldsOf(value, path = '', key = '') {
  if (value === undefined) return [];
  if (value === null) return [`${path}: null`];
  if (Array.isArray(value)) return [`${path}: array`, ...value.flatMap((one) => fieldsOf(one, `${path}[]`))];
  if (typeof value !== 'object')
    return [`${path}: ${WORDS.has(key) && /^\w+$/.test(value) ? JSON.stringify(value) : typeof value}`];
  const inner = Object.entries(value).flatMap(([name, one]) => fieldsOf(one, `${path}.${name}`, name));
  return [...(path ? [`${path}: object`] : []), ...inner];
}

function alternativesOf(schema) {
  const forms = schema.type ? undefined : (schema.anyOf ?? schema.oneOf);
  return forms?.flatMap(alternativesOf) ?? [schema];
}

/** What a JSON Schema accepts at each path. */
export function acceptedBy(schema, path = '') {
  return alternativesOf(schema).flatMap((one) => [
    ...(one.enum ?? ('const' in one ? [one.const] : [])).map((value) => `${path}: ${JSON.stringify(value)}`),
    ...(one.enum || 'const' in one ? [] : [one.type ?? []].flat().map((type) => `${path}: ${type}`)),
    ...childrenOf(one, path).flatMap(([inner, at]) => acceptedBy(inner, at)),
  ]);
}

/** By the path of each object in a JSON Schema, the keys that it needs in every form that it may take. */
export function neededBy(schema, path = '', needs = {}) {
  for (const one of alternativesOf(schema)) {
    const { required = [] } = one;
    if (one.type === 'object') needs[path] = needs[path]?.filter((key) => required.includes(key)) ?? required;
    for (const [inner, at] of childrenOf(one, path)) neededBy(inner, at, needs);
  }
  return needs;
}

function childrenOf({ properties = {}, items, additionalProperties: others }, path) {
  return [
    ...Object.entries(properties).map(([name, inner]) => [inner, `${path}.${name}`]),
    ...(items ? [[items, `${path}[]`]] : []),
    ...(typeof others === 'object' ? [[others, `${path}.*`]] : []),
  ];
}

/** A command's flags, how many arguments it takes, and its subcommands, from its `--help`. */
export function readHelp(text) {
  const [usage = '', ...sections] = text.split('\n\n');
  const entries = sections
    .filter((section) => !/^(Arguments|Example):/.test(section))
    .flatMap((section) => section.replace(/\n {3,}/g, ' ').split('\n'))
    .flatMap((line) => (/^ {2}\S/.test(line) ? line.trim() : []));
  const flags = entries.filter((entry) => entry.startsWith('-')).flatMap(flagsIn);
  const words = usage.match(/<.*?>|\[(?!options|command).*?\]/g) ?? [];
  const least = words.filter((word) => word.startsWith('<')).length;
  const most = usage.includes('...') ? Number.POSITIVE_INFINITY : words.length;
  const counts = [0, 1, 2, 3].filter((count) => count >= least && count <= most);
  return {
    facts: [...counts.map((count) => `arguments: ${count}`), ...flags],
    commands: entries.filter((entry) => !/^(-|help\b)/.test(entry)).map((entry) => entry.split(' ')[0]),
  };
}

function flagsIn(entry) {
  const [form] = entry.split('  ');
  const choices = /\(choices: (.*?)(?:, default|\))/.exec(entry)?.[1].split(', ') ?? [];
  const ways = form.includes('<') ? [' VALUE'] : form.includes('[') ? [' VALUE', ''] : [''];
  const names = form.match(/(?<!\S)--?[\w-]+/g);
  return names.flatMap((name) => [...ways, ...choices.map((choice) => ` ${choice}`)].map((way) => name + way));
}
