import { findProduct, findProgram, looseName, PRODUCTS, type Product } from './products.ts';

const asCpeField = (text: string) => text.trim().toLowerCase().replace(/\s+/g, '_');
const isBlank = (field: string) => ['', 'n/a', 'unknown', 'unspecified'].includes(field);

const isVendorOf = (vendor: string, { subjects, words }: Product) =>
  subjects.some((subject) => subject.startsWith(`cpe:${vendor}:`)) ||
  words.some((word) => vendor.replace(/[-_]?(project|io|org)$/, '') === looseName(word));

/**
 * CNAs write names for people ("Apache Software Foundation", "Apache Tomcat"). This guesses the CPE spelling, and adds
 * that of a known product when the CNA calls it by one of its names and is one of its vendors.
 */
export function cnaSubjects(vendorName: string, productName: string): string[] {
  const vendor = asCpeField(vendorName).replace(/,?_(software_foundation|foundation|corporation|inc\.?|ltd\.?)$/, '');
  const full = asCpeField(productName);
  if (isBlank(full)) return [];
  if (isBlank(vendor)) return PRODUCTS.find((product) => product === findProduct(full))?.subjects.slice(0, 1) ?? [];

  const short = full.startsWith(`${vendor}_`) ? full.slice(vendor.length + 1) : full;
  const guess = `cpe:${vendor}:${short}`;
  const named = findProgram(full) ?? findProgram(short);
  const known =
    named && isVendorOf(vendor, named) ? named : PRODUCTS.find(({ rules }) => rules.cnaVendors?.includes(vendor));
  return !known || known.subjects.includes(guess) ? [guess] : [guess, ...known.subjects.slice(0, 1)];
}
