import { shellWords } from '../workspace/paths.js';
import { CARRIER, type Order, VARIABLE, WORD } from './order.js';

/** A byte on this descriptor tells a program's own failure from the sandbox's. */
export const STARTED_FD = 3;
/** Where the runtime's proxy listens inside, on Linux. */
const PROXY_PORT = 3128;

/** The ports of the allowed hosts that are on this machine's loopback. */
export function loopbackPorts(hosts: string[]): number[] {
  return [
    ...new Set(hosts.flatMap((host) => Number(/^(?:localhost|127\.0\.0\.1|\[::1\]):(\d+)$/.exec(host)?.[1]) || [])),
  ];
}

/** What bash runs inside. It gives the program its folder, its environment and its words, and becomes it. */
export function innerScript({ cwd, hosts }: Order, proxyToken = ''): string {
  return [
    ...(process.platform === 'linux' ? forwarding(loopbackPorts(hosts), proxyToken) : []),
    `cd ${shellWords([cwd])} || exit`,
    `for ((i = 0; ; i++)); do name=${WORD}$i; [ "\${!name+set}" ] || break; set -- "$@" "\${!name}"; done`,
    `for name in \${!${VARIABLE}@}; do export -- "\${!name}" 2>/dev/null; done`,
    `unset \${!${CARRIER}@}`,
    `printf . >&${STARTED_FD}`,
    `exec -- "$@" ${STARTED_FD}>&-`,
  ].join('\n');
}

/** The sandbox has a loopback of its own, so an allowed port of the machine's is passed on to the proxy. */
function forwarding(ports: number[], proxyToken: string): string[] {
  const through = `proxyport=${PROXY_PORT},proxyauth=srt:${proxyToken}`;
  const listening = (port: number): string =>
    `$(cat /proc/net/tcp /proc/net/tcp6 2>/dev/null) =~ :${port.toString(16).toUpperCase().padStart(4, '0')}\\ 0+:0000\\ 0A`;
  return [
    // From a subshell, so that a program that waits for all its children does not wait for these.
    ...ports.map(
      (port) =>
        `(socat TCP-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr PROXY:127.0.0.1:localhost:${port},${through} </dev/null >/dev/null 2>&1 ${STARTED_FD}>&- &)`,
    ),
    ...[PROXY_PORT, ...ports].map(
      (port) => `for ((i = 0; i < 500; i++)); do [[ ${listening(port)} ]] && break; sleep 0.01; done`,
    ),
  ];
}
