import { isRecord } from '../system/documents.js';

type Fields = Record<string, unknown>;

/** Mappings are merged at every depth, a list or a value replaces ours, and null removes the field. */
export function withExtraBody(body: Fields, extra: Fields | undefined): Fields {
  if (!extra) return body;
  const merged = Object.entries(extra).map(([name, value]) => {
    const ours = body[name];
    return [name, isRecord(value) ? withExtraBody(isRecord(ours) ? ours : {}, value) : (value ?? undefined)];
  });
  return { ...body, ...Object.fromEntries(merged) };
}
