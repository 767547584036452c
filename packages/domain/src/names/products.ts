import { splitSubject } from './packages.ts';
import { PRODUCT_TABLE, type ProductRow, type ProductRules } from './product-table.ts';
import { PROGRAM_TABLE } from './program-table.ts';

export interface Product {
  /** A short slug, or a `vendor:product`. */
  slug: string;
  name: string;
  subjects: string[];
  /** What the product may call itself where it prints its version. */
  words: string[];
  rules: ProductRules;
}

const list = (text: string | undefined, prefix = '') => text?.split(' ').map((item) => prefix + item) ?? [];

/** The `product` of `vendor:product`. */
export const productField = (cpe: string) => cpe.slice(cpe.indexOf(':') + 1);

/** One spelling for `Apache Tomcat`, `apache-tomcat` and `apache_tomcat`. */
export const looseName = (name: string) =>
  name
    .trim()
    .toLowerCase()
    .replace(/[-\s]+/g, '_');

const BY_NAME = new Map<string, Product>();
const BY_SUBJECT = new Map<string, Product[]>();
const BY_COMMAND = new Map<string, Product>();

function register(slug: string, row: ProductRow): Product {
  const [cpes, aliases, commands] = [list(row.cpes), list(row.aliases), list(row.commands)];
  const subjects = [...list(row.cpes, 'cpe:'), ...list(row.contains, 'cpe:'), ...list(row.bitnami, 'bitnami:')];
  const known = [productField(slug), row.name.toLowerCase(), ...aliases, ...commands];
  const words = [...known, ...[...cpes, ...list(row.contains)].map(productField), ...list(row.bitnami)];
  const product = { slug, name: row.name, subjects, words, rules: row };
  // One vendor spelling alone holds only some of the product's flaws, so each answers for the whole product.
  for (const name of [slug, slug.replaceAll('_', '-'), ...aliases, ...cpes]) BY_NAME.set(name, product);
  for (const name of known) BY_COMMAND.set(looseName(name), product);
  for (const subject of subjects) BY_SUBJECT.set(subject, [...(BY_SUBJECT.get(subject) ?? []), product]);
  return product;
}

/** The products that have a short slug. */
export const PRODUCTS = Object.entries(PRODUCT_TABLE).map(([slug, row]) => register(slug, row));
const PROGRAMS = Object.entries(PROGRAM_TABLE).map(([cpe, row]) =>
  register(cpe, { ...row, cpes: [cpe, ...list(row.cpes)].join(' ') }),
);
export const TABLED_PRODUCTS = [...PRODUCTS, ...PROGRAMS];

export const plainProduct = (cpe: string): Product => ({
  slug: cpe,
  name: cpe,
  subjects: [`cpe:${cpe}`],
  words: [productField(cpe), cpe.replace(':', ' ')],
  rules: {},
});

/** The product that a slug, an alias or a `vendor:product` stands for, whether or not any data is loaded for it. */
export function findProduct(text: string): Product | undefined {
  const name = text.trim().toLowerCase();
  const known = BY_NAME.get(name);
  if (known || !name.includes(':')) return known;
  const slug = name.replace(/\\(.)/g, '$1');
  return BY_NAME.get(slug) ?? plainProduct(slug);
}

/** The product of the tables that has this command or title. */
export const findProgram = (name: string) => BY_COMMAND.get(looseName(name));

/** The products of the tables that a subject's records count for. */
export const tabledProducts = (subject: string): Product[] => BY_SUBJECT.get(subject) ?? [];

export const slugsOf = (subject: string) => tabledProducts(subject).map(({ slug }) => slug);

/** Every product that a subject's records count for. A Bitnami name that no table has counts for none. */
export function productsOf(subject: string): Product[] {
  const [kind, name] = splitSubject(subject);
  const tabled = tabledProducts(subject);
  return tabled.length > 0 || kind !== 'cpe' ? tabled : [plainProduct(name)];
}
