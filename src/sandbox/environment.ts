import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { isFolder } from '../system/real-paths.js';
import { redact } from '../system/secrets.js';
import { expandHome } from '../workspace/paths.js';
import type { Settings } from '../workspace/settings.js';
import { environmentWithoutKeys, withoutLogins } from './keys.js';

/** The sandbox sets its own proxy. The others lead to what is out of reach, or are a list that may have lost a part. */
const REPLACED =
  /^((https?|all|ftp|no|grpc|pip)_proxy|npm_config_\w*proxy|SSH_AUTH_SOCK|GIT_CONFIG_(COUNT|KEY_\d+|VALUE_\d+|PARAMETERS))$/i;
const NAMES_A_REGISTRY = /registry|index|GOPROXY/i;
const NAMES_CERTIFICATES = /CERT|_CA(_|FILE|INFO)|SSL_ROOTS|FIND_LINKS/i;
const CACHES = {
  XDG_CACHE_HOME: '',
  npm_config_cache: 'npm',
  YARN_CACHE_FOLDER: 'yarn',
  YARN_GLOBAL_FOLDER: 'yarn-global',
  BUN_INSTALL_CACHE_DIR: 'bun',
  COREPACK_HOME: 'corepack',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  CARGO_HOME: 'cargo',
  GOCACHE: 'go-build',
  GOMODCACHE: 'go-mod',
  GRADLE_USER_HOME: 'gradle',
};
/** The variable that names a program's settings, and where they are without it. */
const SETTINGS = {
  npm_config_userconfig: ['.npmrc'],
  PIP_CONFIG_FILE: ['.config/pip/pip.conf', '.pip/pip.conf', 'Library/Application Support/pip/pip.conf'],
  UV_CONFIG_FILE: ['.config/uv/uv.toml'],
  GIT_CONFIG_GLOBAL: ['.gitconfig', '.config/git/config'],
};
const SECRET_LINE = /^[^=\n]*(_auth|token|passw|pass\s*=|secret|extraheader|key(file)?\s*=|proxy\s*=).*$/gim;
const CERTIFICATE_LINE = /^\s*(?:cafile|cert|sslCAInfo)\s*=\s*(.+?)\s*$/gim;
const PROXY_LINE = /^\s*(?:https-)?proxy\s*=\s*(https?:\S+)/im;

export interface InnerEnvironment {
  env: Record<string, string>;
  /** The certificates and the like that it names. */
  files: string[];
  /** The user's proxy, where only a package manager's settings name it. */
  proxy?: string;
}

/** `copies` is a folder for the user's settings without their keys. `temp` is the one that it may write to. */
export function innerEnvironment(
  given: NodeJS.ProcessEnv,
  { settings, keep, temp, copies }: { settings: Settings; keep: string[]; temp: string; copies: string },
): InnerEnvironment {
  const harmless = environmentWithoutKeys(settings);
  const env: Record<string, string> = {};
  for (const [name, value] of Object.entries(given)) {
    if (value === undefined || REPLACED.test(name)) continue;
    // A value that the caller set itself is no key of the user's.
    if (name in harmless || value !== process.env[name] || keep.includes(name)) env[name] = value;
    else if (NAMES_A_REGISTRY.test(name) && withoutLogins(value) !== value) env[name] = withoutLogins(value);
  }
  const set = (name: string, value: string): void => {
    delete env[name.toUpperCase()];
    env[name] = value;
  };
  const files = Object.entries(env).flatMap(([name, value]) =>
    NAMES_CERTIFICATES.test(name) && value === process.env[name] ? value : [],
  );
  let proxy = process.env.npm_config_https_proxy ?? process.env.npm_config_proxy ?? process.env.PIP_PROXY;
  for (const [name, usual] of Object.entries(SETTINGS)) {
    const named = process.env[name] ?? process.env[name.toUpperCase()];
    const file = (named ? [named] : usual.map((path) => join(homedir(), path))).find(isFile);
    if (!file) continue;
    const text = readFileSync(file, 'utf8');
    proxy ??= PROXY_LINE.exec(text)?.[1];
    files.push(...[...text.matchAll(CERTIFICATE_LINE)].map(([, path = '']) => expandHome(path)));
    writeFileSync(join(copies, name), redact(withoutLogins(text.replace(SECRET_LINE, ''))));
    set(name, join(copies, name));
  }
  for (const [name, folder] of Object.entries(CACHES)) set(name, join(temp, 'cache', folder));
  for (const name of ['TMPDIR', 'TMP', 'TEMP']) set(name, temp);
  // A server that a test starts is inside. Every other address is reached through the proxy, or not at all.
  for (const name of ['NO_PROXY', 'no_proxy']) env[name] = 'localhost,127.0.0.1,::1';
  env.NODE_USE_ENV_PROXY = '1';
  // A refused look for a newer npm would be given as the reason why `npm test` failed.
  set('npm_config_update_notifier', 'false');
  return { env, files: files.filter((file) => isAbsolute(file)), proxy };
}

const isFile = (path: string): boolean => existsSync(path) && !isFolder(path);
