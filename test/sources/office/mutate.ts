import { zipOf } from '../../support/documents.js';

const VALUES = ['', '0', '-1', '2', '1e9', '99999999999', 'NaN', '__proto__', 'constructor', '../x', '%9%9', 'a'];

/** Whole numbers below a limit, the same for the same seed. */
export function randomFrom(seed) {
  let state = seed;
  return (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
}

/** A file with a few faults. Most leave its XML well formed, so that they reach the reader. */
export function mutated(parts, random) {
  const pick = (all) => all[random(all.length)];
  const changed = { ...parts };
  const names = Object.keys(parts).filter((name) => typeof parts[name] === 'string');
  for (let count = 1 + random(4); count > 0; count--) {
    // The longer of two, which is more often the one with the text.
    const [name] = [pick(names), pick(names)].sort((one, other) => parts[other].length - parts[one].length);
    const xml = changed[name] ?? '';
    const replace = (pattern, make) => {
      const match = pick([...xml.matchAll(pattern)]);
      return match ? xml.slice(0, match.index) + make(match[0]) + xml.slice(match.index + match[0].length) : xml;
    };
    const tag = () => pick(xml.match(/(?<=<)[\w:-]+/g) ?? ['a']);
    const element = () => new RegExp(`<(${tag()})(?: [^>]*)?(?:/>|>.*?</\\1>)`, 'gs');
    changed[name] = pick([
      () => replace(/"[^"<>]*"(?=[ />])/g, () => `"${pick(VALUES)}"`),
      () => replace(/ [\w:-]+="[^"]*"/g, () => ''),
      () => replace(/(?<=>)[^<]+/g, () => pick(VALUES)),
      () => replace(element(), (found) => pick(['', found + found])),
      () => replace(/(?<=>)(?=<)/g, () => xml.match(element())?.[0] ?? ''),
      () => xml.replace(new RegExp(`(?<=</?)${tag()}(?=[ />])`, 'g'), tag()),
    ])();
    if (random(20) === 0) delete changed[pick(names)];
  }
  const bytes = zipOf(changed);
  if (random(10) === 0) bytes[random(bytes.length)] = random(256);
  return random(30) === 0 ? bytes.subarray(0, random(bytes.length)) : bytes;
}
