import { existsSync, readFileSync } from 'node:fs';
import { joinNames } from '../system/joining.js';
import { t } from '../system/language.js';
import { findProgram } from '../system/programs.js';
import { clip, oneLine } from '../system/text.js';

const PACKAGES = { bwrap: 'bubblewrap', socat: 'socat', rg: 'ripgrep', bash: 'bash' };
/** Each of these values keeps a user from making the namespaces, and the second one mends that. */
const KERNEL_SETTINGS = [
  ['kernel.apparmor_restrict_unprivileged_userns', '1', '0'],
  ['kernel.unprivileged_userns_clone', '0', '1'],
  ['user.max_user_namespaces', '0', '15000'],
] as const;

const cannotStart = (why: string): string =>
  t`The sandbox cannot start. ${why} To run with no confinement instead, put \`sandbox: false\` in the plan or, with --repo, add --no-sandbox.`;

/** What can be told without starting anything. */
export function missingPart(platform: string = process.platform): string | undefined {
  if (platform === 'darwin') return undefined;
  if (platform !== 'linux') return cannotStart(t`It needs Linux or macOS. On Windows, run this in WSL 2.`);
  const missing = Object.entries(PACKAGES).flatMap(([program, name]) => (findProgram(program, '/') ? [] : name));
  if (missing.length === 0) return undefined;
  const names = missing.join(' ');
  return cannotStart(
    t`It needs ${joinNames(missing, ' and ')}: run \`sudo apt-get install ${names}\`, or the like for your system.`,
  );
}

/** `said` is what the runtime or bubblewrap printed. */
export function whyNotStarted(said: string, read: (setting: string) => string | undefined = kernelSetting): string {
  const quoted = t`It said: ${clip(oneLine(said), 300).replace(/\.$/, '') || t`nothing`}.`;
  if (!/namespace|uid[ _]map|not permitted|permission denied|RTM_NEW/i.test(said)) return cannotStart(quoted);
  const [setting, , mended] = KERNEL_SETTINGS.find(([name, value]) => read(name) === value) ?? [];
  if (!setting)
    return cannotStart(
      t`${quoted} This machine forbids user namespaces. Docker allows them with \`--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined\`.`,
    );
  const who = setting.includes('apparmor') ? t`AppArmor, as on Ubuntu 24.04,` : t`The kernel`;
  return cannotStart(t`${quoted} ${who} forbids user namespaces: run \`sudo sysctl -w ${setting}=${mended}\`.`);
}

function kernelSetting(name: string): string | undefined {
  const file = `/proc/sys/${name.replace('.', '/')}`;
  return existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined;
}
