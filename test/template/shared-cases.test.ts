import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { PACKAGE_ROOT } from '../../src/system/package-root.js';
import { checkTemplate, renderTemplate } from '../../src/template/template.js';

const FILE = join(PACKAGE_ROOT, '../shared/template-cases.json');

describe.skipIf(!existsSync(FILE))('../shared/template-cases.json (skipped where it is absent)', () => {
  const cases = existsSync(FILE) ? JSON.parse(readFileSync(FILE, 'utf8')) : [];
  // OpenSquilla lacks `upper`, which we offer.
  const held = cases.filter(({ tag, template }) => tag !== 'short_drama' && !template.includes('| upper'));

  it.each(held)('$tag: $template', ({ template, context, expected, error }) => {
    if (error) expect(() => renderTemplate(template, context)).toThrow(expect.objectContaining({ kind: error }));
    else expect(renderTemplate(template, context)).toBe(expected);
  });

  it("warns of one skill's private filters, and fails on them", () => {
    const others = cases.filter(({ tag }) => tag === 'short_drama');
    expect(others).not.toEqual([]);
    for (const { template, context } of others) {
      expect(checkTemplate(template, 'template')).toEqual({
        errors: [],
        warnings: [expect.stringMatching(/unknown filter/)],
      });
      expect(() => renderTemplate(template, context)).toThrow(/unknown filter "short_drama_/);
    }
  });
});
