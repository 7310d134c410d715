import { Agent, type Dispatcher, EnvHttpProxyAgent } from 'undici';
import { Fault } from '../system/errors.js';
import { t } from '../system/language.js';
import { addSecret } from '../system/secrets.js';

const LOOPBACK = /^(127\.[\d.]+|0\.0\.0\.0|\[::1?\]|\[::ffff:7f[\da-f:]+\]|(.+\.)?localhost\.?)$/;

const direct = new Agent();
/** By their settings, so that all models of a process share their connections. */
const proxied = new Map<string, Dispatcher>();

const isLoopback = (url: string | URL): boolean => LOOPBACK.test(new URL(url).hostname);

/** The variable that may put a proxy before this address. */
export function proxyVariableFor(url: string | URL, env: NodeJS.ProcessEnv): string | undefined {
  const secure = new URL(url).protocol === 'https:' ? ['https_proxy', 'HTTPS_PROXY'] : [];
  return isLoopback(url) ? undefined : [...secure, 'http_proxy', 'HTTP_PROXY'].find((name) => env[name]?.trim());
}

/** Takes the way that the proxy variables say to each address. */
export function routedBy(env: NodeJS.ProcessEnv): Dispatcher {
  return direct.compose((dispatch) => (options, handler) => {
    const variable = options.origin && proxyVariableFor(options.origin, env);
    return variable ? agentFor(variable, env).dispatch(options, handler) : dispatch(options, handler);
  });
}

function agentFor(variable: string, env: NodeJS.ProcessEnv): Dispatcher {
  const written = env[variable]?.trim() ?? '';
  const proxy = written.includes('://') ? written : `http://${written}`;
  const noProxy = env.no_proxy || env.NO_PROXY || '';
  const key = `${proxy} ${noProxy}`;
  try {
    addSecret(new URL(proxy).password);
    // Many proxies allow a tunnel only to port 443, so plain HTTP is forwarded.
    const options = { httpProxy: proxy, httpsProxy: proxy, noProxy, proxyTunnel: false };
    const agent = proxied.get(key) ?? new EnvHttpProxyAgent(options);
    proxied.set(key, agent);
    return agent;
  } catch {
    throw new Fault(
      'permanent',
      t`${variable} is not the address of a proxy, such as http://proxy:3128. Mend or unset it.`,
    );
  }
}
