import { recordEvent } from '../../board/events.js';
import type { Assignment } from '../assignment.js';

/** Shows that the hop waits for its server, and stops the clock of its time-out. Gives the function that ends the wait. */
export function beginWait({ subtask, host }: Assignment, text: string): () => void {
  recordEvent(subtask, { type: 'server_wait', wait: { kind: 'rate', text } }, { sync: false });
  let end = (): void => {};
  void host.slots.waits.during(
    new Promise<void>((resolve) => {
      end = resolve;
    }),
  );
  return () => {
    end();
    recordEvent(subtask, { type: 'server_wait' }, { sync: false });
  };
}
