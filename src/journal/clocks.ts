import * as z from 'zod';

/** The clocks when a wait began: see `Clocks`. */
export const clocksField = () => z.object({ wall: z.number(), steady: z.number(), boot: z.string() }).optional();
