import { lookup } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import { buildConnector } from 'undici';
import { Fault } from '../../system/errors.js';
import { t } from '../../system/language.js';

export type AddressRule = (address: string) => boolean;

const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3');

/** False for loopback, private, link-local and every other special range, also when wrapped in IPv6. */
export function isPublicAddress(address: string): boolean {
  if (!isIP(address)) return false;
  const parsed = ipaddr.process(address);
  return parsed.range() === 'unicast' && (parsed instanceof ipaddr.IPv4 || parsed.match(GLOBAL_IPV6));
}

/**
 * Opens connections only to addresses that the rule allows. The socket uses the very answer that was checked, and each
 * redirect comes through here again, so neither a name that changes its address nor a redirect gets round it.
 */
export function guardedConnector(allows: AddressRule): buildConnector.connector {
  const guardedLookup: LookupFunction = (host, options, callback) => {
    lookup(host, options, (error, found, family) => {
      if (error) return callback(error, found, family);
      const addresses = typeof found === 'string' ? [found] : found.map(({ address }) => address);
      callback(addresses.every((address) => allows(address)) ? null : refusal(host), found, family);
    });
  };
  const connect = buildConnector({ lookup: guardedLookup });
  return (target, callback) => {
    // An address written as such is never looked up.
    if (isIP(target.hostname) && !allows(target.hostname)) callback(refusal(target.hostname), null);
    else connect(target, callback);
  };
}

function refusal(host: string): Fault {
  return new Fault('permanent', t`leads to a private address (${host}). Only a URL named as a source may do that.`);
}
