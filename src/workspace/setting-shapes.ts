import * as z from 'zod';
import { tidyKeys } from '../system/documents.js';
import { t } from '../system/language.js';

export const optionalSection = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.preprocess(tidyKeys, z.strictObject(shape));
export const section = <Shape extends z.ZodRawShape>(shape: Shape) => optionalSection(shape).prefault({});
export const httpUrl = z.url({
  protocol: /^https?$/,
  error: () => t`expected a URL that starts with http:// or https://`,
});
export const variableName = z
  .string()
  .regex(/^[A-Za-z_]\w*$/, { error: () => t`expected the name of an environment variable, not a key` });
