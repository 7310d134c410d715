import type { ProjectSlots } from '../models/slots.js';
import type { SlotCounts } from './messages.js';

/**
 * The project's slots that a relay holds for one remote hop. Both sides send running totals, so a message that is lost
 * or repeated changes nothing.
 */
export class SlotShare {
  granted = 0;
  private asked = 0;
  private readonly held: (() => void)[] = [];

  constructor(
    private readonly project: { slots: ProjectSlots; limit: number },
    private readonly listener: { onGranted(): void; onError(error: unknown): void },
  ) {}

  /** Requests beyond the project's limit wait until the hop has freed a slot, whatever totals a worker sends. */
  update({ asked, freed }: SlotCounts): void {
    while (this.held.length > 0 && this.freed < freed) this.held.pop()?.();
    for (; this.asked < Math.min(asked, this.freed + this.project.limit); this.asked++)
      this.project.slots.take().then((free) => this.grant(free), this.listener.onError);
  }

  private get freed(): number {
    return this.granted - this.held.length;
  }

  private grant(free: () => void): void {
    this.held.push(free);
    this.granted++;
    this.listener.onGranted();
  }
}
