import ipaddr from 'ipaddr.js';

/** Every address of a name. Empty when it has none, or when DNS does not say. */
export type Resolve = (hostname: string) => Promise<string[]>;

const GLOBAL_UNICAST = ipaddr.parseCIDR('2000::/3');
/** Special-purpose blocks, beside those that ipaddr.js names: IETF protocols, documentation, and Azure's host endpoint. */
const ALSO_RESERVED = ['2001::/23', '3fff::/20', '168.63.129.16/32'].map((block) => ipaddr.parseCIDR(block));

type Address = ReturnType<typeof ipaddr.parse>;
const within = (address: Address, block: [Address, number]) =>
  address.kind() === block[0].kind() && address.match(block);

/** Decides where deliveries may go: to public unicast addresses, and to the blocks that the operator allows. */
export function addressGuard(allowCidrs: string[], resolve: Resolve) {
  const allowed = allowCidrs.map((block) => ipaddr.parseCIDR(block));
  const isAllowed = (text: string) =>
    ipaddr.isValid(text) && allowed.some((block) => within(ipaddr.process(text), block));

  function permits(text: string): boolean {
    if (!ipaddr.isValid(text)) return false;
    const address = ipaddr.parse(text);
    // Outside 2000::/3 lie the forms that embed an IPv4 address, some of which ipaddr.js calls unicast.
    const global = address.kind() === 'ipv4' || within(address, GLOBAL_UNICAST);
    return (
      (global && address.range() === 'unicast' && !ALSO_RESERVED.some((block) => within(address, block))) ||
      isAllowed(text)
    );
  }

  /** The addresses that a URL's host may be reached at, or undefined when it is off limits. */
  async function addressesOf({ hostname }: URL): Promise<string[] | undefined> {
    // The URL parser has already turned decimal, octal and hexadecimal spellings into the usual ones.
    const host = hostname.replace(/^\[|\]$|\.$/g, '');
    let found: string[];
    if (ipaddr.isValid(host)) found = [host];
    else found = /(^|\.)localhost$/.test(host) ? ['127.0.0.1', '::1'] : await resolve(host);
    const usable = found.filter(permits);
    return usable.length === found.length || usable.some(isAllowed) ? usable : undefined;
  }

  /** Why a URL cannot be registered. A name that does not resolve yet can. */
  async function problemWith(text: string): Promise<string | undefined> {
    if (!URL.canParse(text) || /[\s\p{Cc}\p{Cs}\\]/u.test(text)) return 'is not a valid URL';
    const url = new URL(text);
    if (url.protocol !== 'https:') return 'must use HTTPS';
    if (url.username || url.password) return 'must not contain credentials';
    return (await addressesOf(url)) ? undefined : 'leads to a private, loopback or reserved address';
  }

  return { permits, addressesOf, problemWith };
}

export type Guard = ReturnType<typeof addressGuard>;
