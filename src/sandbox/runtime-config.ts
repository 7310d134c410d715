import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { t } from '../system/language.js';
import { isFolder, isWithin } from '../system/real-paths.js';
import { loopbackPorts } from './inner-script.js';
import type { Order } from './order.js';

/** A login in a URL, or the value of a setting that holds one. */
const LOGIN = String.raw`((?<=https?://)[^/\s@]+(?=@)|(?<=(?:extra[hH]eader|_auth|[tT]oken|password)\s*=\s*)\S.*)`;
/** The runtime lets every program write to these, which belong to Claude Code. */
const SHARED_TEMP = ['/tmp/claude', '/private/tmp/claude'];
const WILDCARDS = /[*?[\]]/g;

/** `relay` is the address at which the warden takes the calls of `openclaw-tasks`. */
export function runtimeConfig({ rules, masked, hosts, proxy }: Order, relay: string | undefined): SandboxRuntimeConfig {
  const { hidden, open, write, readOnly } = rules;
  const unusable = write.find((path) => path.match(WILDCARDS));
  if (unusable)
    throw new Error(t`${unusable} has one of * ? [ ] in its name, so it cannot be made writable. Rename it`);
  // The runtime mounts an open folder over the writable ones in it, unless those are hidden once more.
  const covered = write.filter((path) => isFolder(path) && open.some((place) => isWithin(place, path)));
  const literal = (paths: string[]): string[] => paths.map((path) => path.replace(WILDCARDS, '?'));
  const vendor = join(
    dirname(createRequire(import.meta.url).resolve('@anthropic-ai/sandbox-runtime/package.json')),
    'vendor',
  );
  const applyPath = join(vendor, 'seccomp', process.arch, 'apply-seccomp');
  if (process.platform === 'linux' && !existsSync(applyPath))
    throw new Error(t`It has no filter for Unix sockets on ${process.arch}, and they lead out of it`);
  const hasProxy = ['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy'].some((name) => process.env[name]);
  const holdsLogin = (file: string): boolean => existsSync(file) && new RegExp(LOGIN).test(readFileSync(file, 'utf8'));
  return {
    network: {
      allowedDomains: [...hosts, ...loopbackPorts(hosts).map((port) => `localhost:${port}`), ...(relay ? [relay] : [])],
      deniedDomains: [],
      allowLocalBinding: true,
      parentProxy: proxy && !hasProxy ? { http: proxy, https: proxy } : undefined,
    },
    filesystem: {
      denyRead: literal([...hidden, ...covered]),
      allowRead: literal([...open, ...write, vendor]),
      allowWrite: write,
      denyWrite: [
        ...readOnly,
        ...SHARED_TEMP.filter((path) => existsSync(path) && !write.some((own) => isWithin(path, own))),
      ],
    },
    credentials: {
      files: [...new Set(masked)]
        .filter(holdsLogin)
        .map((path) => ({ path, mode: 'mask', extract: LOGIN, injectHosts: [] })),
    },
    seccomp: { applyPath },
    javaAgentJarPath: join(vendor, 'java-proxy-agent/srt-proxy-agent.jar'),
  };
}
