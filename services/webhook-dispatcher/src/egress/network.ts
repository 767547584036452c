import { Resolver } from 'node:dns/promises';
import { readFile } from 'node:fs/promises';
import { isIP, type LookupFunction } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect, createSecureContext } from 'node:tls';
import type { Resolve } from './guard.ts';
import type { Connect } from './sender.ts';

const DNS_TIMEOUT_MS = 4000;

async function fromHostsFile(hostname: string): Promise<string[]> {
  const lines = (await readFile('/etc/hosts', 'utf8').catch(() => '')).toLowerCase().split('\n');
  return lines
    .map((line) => line.replace(/#.*/, '').trim().split(/\s+/))
    .flatMap(([address = '', ...names]) => (names.includes(hostname) ? [address] : []));
}

/** Not `dns.lookup`: that runs on a few shared threads, where one slow name would hold up every other. */
export function systemResolver(): Resolve {
  const resolver = new Resolver({ timeout: DNS_TIMEOUT_MS / 4, tries: 2 });
  const patiently = (query: Promise<string[]>) =>
    Promise.race([query.catch(() => []), sleep(DNS_TIMEOUT_MS, [], { ref: false })]);
  return async (hostname) => {
    const listed = await fromHostsFile(hostname);
    return listed.length > 0
      ? listed
      : (await Promise.all([resolver.resolve4(hostname), resolver.resolve6(hostname)].map(patiently))).flat();
  };
}

/** Connects only to the given addresses, and verifies the certificate against the URL's host. */
export function tlsConnector(): Connect {
  const secureContext = createSecureContext();
  return (url, addresses) => {
    const host = url.hostname.replace(/^\[|\]$/g, '');
    const lookup: LookupFunction = (_name, _options, done) =>
      setImmediate(
        done,
        null,
        addresses.map((address) => ({ address, family: isIP(address) })),
      );
    const servername = isIP(host) ? undefined : host.replace(/\.$/, '');
    const options = {
      host,
      port: Number(url.port || 443),
      servername,
      secureContext,
      rejectUnauthorized: true,
      lookup,
      autoSelectFamily: true,
    };
    return connect(options).setNoDelay();
  };
}
