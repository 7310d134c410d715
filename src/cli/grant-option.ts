import { InvalidArgumentError, Option } from 'commander';

export function grantOption(grants: readonly string[]): Option {
  const description = `allow the tools that need it: ${grants.join(', ')}; may be repeated`;
  const named = (name: string): string => {
    if (grants.includes(name.trim())) return name.trim();
    throw new InvalidArgumentError(`The grants are ${grants.slice(0, -1).join(', ')} and ${grants.at(-1)}.`);
  };
  return new Option('--grant <name>', description).argParser((value, earlier: string[] = []) => [
    ...earlier,
    ...value.split(',').map(named),
  ]);
}
