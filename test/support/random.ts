import { createHash } from 'node:crypto';

/** The same seed gives the same choices. */
export function seeded(seed) {
  let state = createHash('sha256').update(String(seed)).digest().readUInt32LE() || 1;
  const next = () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
  const below = (limit) => Math.floor(next() * limit);
  return { below, chance: (share) => next() < share, pick: (list) => list[below(list.length)] };
}
