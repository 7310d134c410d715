import * as z from 'zod';

/** What a plan allows beyond the defaults. Paths are absolute. Where it is absent, programs are not confined. */
export const sandboxSchema = z.object({
  hosts: z.array(z.string()),
  read: z.array(z.string()),
  write: z.array(z.string()),
});
export type Sandbox = z.infer<typeof sandboxSchema>;

/** `wanted`, less all that `outer` does not allow. */
export function narrowed(wanted: Sandbox, outer: Sandbox): Sandbox {
  return {
    hosts: wanted.hosts.filter((host) => outer.hosts.includes(host)),
    // A folder does not open the keys in it, so only the same path is no wider.
    read: wanted.read.filter((path) => outer.read.includes(path)),
    write: wanted.write.filter((path) => outer.write.includes(path)),
  };
}

/** For code that several subtasks wrote: it is confined if any of them was, and may need the hosts of each. */
export function joined(...sandboxes: (Sandbox | undefined)[]): Sandbox | undefined {
  const first = sandboxes.find(Boolean);
  return first && { ...first, hosts: [...new Set(sandboxes.flatMap((one) => one?.hosts ?? []))] };
}
