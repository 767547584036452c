import { findProduct, findProgram, looseName, productField, PRODUCTS, type Product } from './products.ts';

const vendorField = (cpe: string) => cpe.slice(0, cpe.indexOf(':'));

/** The CPE products that have data, by the name that follows their vendor. */
export class ProductNames {
  private readonly byName = new Map<string, Set<string>>();
  private readonly byVendor = new Map<string, Set<string>>();

  add(cpe: string): void {
    const [name, vendor] = [looseName(productField(cpe)), vendorField(cpe)];
    this.byName.set(name, (this.byName.get(name) ?? new Set<string>()).add(cpe));
    this.byVendor.set(vendor, (this.byVendor.get(vendor) ?? new Set<string>()).add(cpe));
  }

  delete(cpe: string): void {
    this.byName.get(looseName(productField(cpe)))?.delete(cpe);
    this.byVendor.get(vendorField(cpe))?.delete(cpe);
  }

  /** The same vendor's products whose name goes on from this one, as `confluence_server` does from `confluence`. */
  longerNames({ slug }: Product): Product[] {
    const longer = [...(this.byVendor.get(vendorField(slug)) ?? [])].filter((cpe) => cpe.startsWith(`${slug}_`));
    return longer.sort().flatMap((cpe) => findProduct(cpe) ?? []);
  }

  /** The product of the tables that goes by this name, with or without data, and then every other that does. */
  namesakes(name: string): Product[] {
    const program = findProgram(name);
    const cpes = this.byName.get(looseName(name));
    if (!cpes) return program ? [program] : [];
    const all = [program, ...[...cpes].sort().map(findProduct)].filter((product) => product !== undefined);
    return [...new Set(all)];
  }
}

const SLUGS_BY_WORD = new Map<string, Product[]>();
for (const product of PRODUCTS) {
  for (const word of product.slug.split('_')) SLUGS_BY_WORD.set(word, [...(SLUGS_BY_WORD.get(word) ?? []), product]);
}

/** The products whose slug has this word in it, as `microsoft_exchange` has `exchange`. */
export const productsWithWord = (name: string) => SLUGS_BY_WORD.get(name.trim().toLowerCase()) ?? [];
