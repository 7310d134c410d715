/** How a window is shared out, in tokens. */
export interface TokenRoom {
  /** False when the system prompt, the task and the tool schemas leave too little to work in. */
  isEnough: boolean;
  /** Kept free for the next reply and for the last chance after it. */
  reserve: number;
  /** For one tool result, and for all those that a context opens with. */
  result: number;
  note: number;
  callList: number;
}

/** Shares are fractions of the window minus `fixed`. A context's first request uses at most half of that. */
export function roomIn(window: number, fixed: number): TokenRoom {
  const free = window - fixed;
  const share = (part: number, most: number): number => Math.max(50, Math.min(Math.floor(free * part), most));
  return {
    isEnough: free >= window / 8,
    reserve: share(0.35, 24_000),
    result: share(0.3, 16_000),
    note: share(0.1, 2000),
    callList: share(0.1, 3000),
  };
}
