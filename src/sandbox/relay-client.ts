// Inside a sandbox the board is out of reach, so `openclaw-tasks` hands its words to the warden, which runs them outside.

export const RELAY_VARIABLE = 'OPENCLAW_TASKS_RELAY';

export interface Relay {
  url: string;
  workspace: string;
}

export interface RelayedCall {
  words: string[];
  cwd: string;
  stdin: string;
}

export interface RelayedReply {
  status: number;
  stdout: string;
  stderr: string;
}

/** Undefined unless this process runs in a sandbox. */
export function relayOfSandbox(): Relay | undefined {
  const written = process.env[RELAY_VARIABLE];
  return written ? JSON.parse(written) : undefined;
}

export async function callRelay({ url }: Relay, call: RelayedCall): Promise<RelayedReply> {
  const [{ request }, { text }] = await Promise.all([import('node:http'), import('node:stream/consumers')]);
  const proxy = new URL(process.env.HTTP_PROXY ?? url);
  const login = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString('base64');
  const headers = { host: new URL(url).host, 'proxy-authorization': `Basic ${login}` };
  return new Promise((resolve, reject) => {
    request({ host: '127.0.0.1', port: proxy.port, method: 'POST', path: url, headers, agent: false }, (response) => {
      text(response).then(JSON.parse).then(resolve, reject);
    })
      .on('error', reject)
      .end(JSON.stringify(call));
  });
}
