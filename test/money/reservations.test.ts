import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SharedReservations } from '../../src/models/reservations.js';
import { sandbox } from '../support/sandbox.js';

test("a holder sees the others of its project, and removes a dead process's", () => {
  const { workspace } = sandbox();
  const [one, two, elsewhere] = ['a', 'a', 'b'].map((project) => new SharedReservations(workspace, project));
  const first = { model: 'm', calls: 1, tokens: 128_000, cost: Number.POSITIVE_INFINITY };
  for (const holder of [one, elsewhere]) holder.show(first);
  const folder = join(workspace.run, 'reserved');
  // Its process id has since been given to this one.
  writeFileSync(join(folder, `a@m@1@9@9@${process.pid}@1@7`), '');
  expect([one.others(), two.others()]).toEqual([[], [first]]);
  for (const holder of [one, elsewhere]) holder.show({ ...first, calls: 0 });
  expect(readdirSync(folder)).toEqual([]);
});
