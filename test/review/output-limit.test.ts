import { expect, test } from 'vitest';
import { findFlaws } from '../../src/review/exact-checks.js';
import { truncate } from '../../src/review/output-limit.js';

test.each(['👨‍👩‍👧', '𠮷', 'e\u0301'])('never cuts inside %s', (character) => {
  for (const lead of ['', 'a', 'ab', 'abc']) {
    const cut = truncate(lead + character.repeat(4000), 'zh');
    expect(cut.replaceAll(character, '')).toBe(`${lead}\n\n[已截断]`);
    expect(cut.length).toBeGreaterThan(3900);
    expect(cut.length).toBeLessThanOrEqual(4000);
  }
});

test('closes a code block that the cut leaves open', () => {
  expect(truncate(`\`\`\`js\n${'run();\n'.repeat(1000)}\`\`\``, 'en')).toMatch(/run\(\);\n```\n\n\[truncated\]$/);
});

test('does not turn inline code into a placeholder', () => {
  for (let lead = 3950; lead < 3975; lead++) {
    expect(findFlaws(truncate(`${'字'.repeat(lead)}\`{name} here\`${'字'.repeat(99)}`, 'zh'), '写')).toEqual([]);
  }
});
