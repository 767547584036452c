import { PRODUCT_TABLE, type ProductRules } from './product-table.ts';

export interface Product {
  slug: string;
  name: string;
  subjects: string[];
  rules: ProductRules;
}

const list = (text: string | undefined, prefix = '') => text?.split(' ').map((item) => prefix + item) ?? [];

export const PRODUCTS: Product[] = [];
const BY_NAME = new Map<string, Product>();
const SLUGS_BY_SUBJECT = new Map<string, string[]>();

for (const [slug, row] of Object.entries(PRODUCT_TABLE)) {
  const subjects = [...list(row.cpes, 'cpe:'), ...list(row.contains, 'cpe:'), ...list(row.bitnami, 'bitnami:')];
  const product = { slug, name: row.name, subjects, rules: row };
  PRODUCTS.push(product);
  // One vendor spelling alone holds only some of the product's flaws, so each answers for the whole product.
  for (const name of [slug, slug.replaceAll('_', '-'), ...list(row.aliases), ...list(row.cpes)])
    BY_NAME.set(name, product);
  for (const subject of subjects) SLUGS_BY_SUBJECT.set(subject, [...(SLUGS_BY_SUBJECT.get(subject) ?? []), slug]);
}

/** The product that a slug, an alias or a `vendor:product` stands for, whether or not any data is loaded for it. */
export function findProduct(text: string): Product | undefined {
  const name = text.trim().toLowerCase();
  const known = BY_NAME.get(name);
  if (known || !name.includes(':')) return known;
  const slug = name.replace(/\\(.)/g, '$1');
  return BY_NAME.get(slug) ?? { slug, name: slug, subjects: [`cpe:${slug}`], rules: {} };
}

export const slugsOf = (subject: string): string[] => SLUGS_BY_SUBJECT.get(subject) ?? [];

const asCpeField = (text: string) => text.trim().toLowerCase().replace(/\s+/g, '_');
const isBlank = (field: string) => ['', 'n/a', 'unknown', 'unspecified'].includes(field);

/** CNAs write names for people ("Apache Software Foundation", "Apache Tomcat"). This guesses the CPE spelling. */
export function cnaSubject(vendorName: string, productName: string): string | null {
  const vendor = asCpeField(vendorName).replace(/,?_(software_foundation|foundation|corporation|inc\.?|ltd\.?)$/, '');
  const full = asCpeField(productName);
  if (isBlank(full)) return null;
  if (isBlank(vendor)) return BY_NAME.get(full)?.subjects[0] ?? null;
  return `cpe:${vendor}:${full.startsWith(`${vendor}_`) ? full.slice(vendor.length + 1) : full}`;
}
