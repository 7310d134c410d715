import fc from 'fast-check';
import library from 'string-width';
import { expect, test } from 'vitest';
import { stringWidth } from '../../src/aggregate/width.js';

test('the short cut gives the widths that the library gives', () => {
  const unit = fc.constantFrom(...'a 1#—…清龥：✅⏳❌🔄⚠é한', '\ufe0f', '\u20e3', '\u200d', '\u0301');
  const property = fc.property(fc.string({ unit, maxLength: 5 }), (text) => {
    expect(stringWidth(text)).toBe(library(text));
  });
  fc.assert(property, { seed: 4, numRuns: 2000 });
});
