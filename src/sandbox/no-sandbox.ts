import { Fault } from '../system/errors.js';

/** The program was not run. Trying again would not help, and its work is not at fault. */
export class NoSandbox extends Fault {
  constructor(message: string) {
    super('permanent', message);
  }
}
