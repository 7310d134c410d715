import * as z from 'zod';
import { section } from './setting-shapes.js';

const price = z.number().min(0);

/** US dollars for a million tokens, by model name. */
export const pricesSchema = z.record(z.string(), section({ input: price, output: price })).default({});
