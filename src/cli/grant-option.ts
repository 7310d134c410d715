import { InvalidArgumentError, Option } from 'commander';
import { GRANTS } from '../journal/grants.js';
import type { Grant } from '../tools/grants.js';

export function grantOption(): Option {
  const description = `allow the tools that need it: ${GRANTS.join(', ')}; may be repeated`;
  return new Option('--grant <name>', description).argParser((value, earlier: Grant[] = []) => [
    ...earlier,
    ...value.split(',').map(grantNamed),
  ]);
}

function grantNamed(name: string): Grant {
  const grant = GRANTS.find((known) => known === name.trim());
  if (!grant) throw new InvalidArgumentError(`The grants are ${GRANTS.join(' and ')}.`);
  return grant;
}
