import { t } from '../system/language.js';

/** Asks on the terminal. Anything but a yes, Ctrl-C included, is a no. */
export async function confirm(message: string): Promise<boolean> {
  const prompts = await import('@clack/prompts');
  return (
    (await prompts.confirm({
      message,
      active: t`Yes`,
      inactive: t`No`,
      initialValue: false,
      output: process.stderr,
    })) === true
  );
}
