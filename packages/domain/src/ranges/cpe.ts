export interface Cpe {
  /** `vendor:product`, in lower case and without escapes. */
  product: string;
  version: string;
  update: string | undefined;
  edition: string | undefined;
}

function fieldsOf(text: string): string[] {
  if (!text.includes('\\')) return text.split(':');
  const fields = [''];
  for (let at = 0; at < text.length; at++) {
    if (text[at] === ':') fields.push('');
    else fields[fields.length - 1] += text[at] === '\\' ? (text[++at] ?? '') : (text[at] ?? '');
  }
  return fields;
}

const isSet = (field: string | undefined) => Boolean(field) && field !== '*' && field !== '-';

/** Reads a CPE 2.3 formatted string, or the older `cpe:/a:vendor:product` form that CNAs still use. */
export function parseCpe(text: string): Cpe | null {
  const prefix = /^cpe:(?:2\.3:|\/)[aoh*]:/i.exec(text)?.[0];
  if (!prefix) return null;
  const [vendor, product, version, update, edition, , softwareEdition, target] = fieldsOf(
    text.slice(prefix.length).toLowerCase(),
  );
  if (!vendor || !product) return null;
  return {
    product: `${vendor}:${product}`,
    version: version || '*',
    update: update && update !== '*' ? update : undefined,
    edition: [softwareEdition, edition, target].find(isSet),
  };
}
