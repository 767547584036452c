import type { Endpoint } from '@assay/api';
import { jsonText } from './json-text.ts';
import type { Example } from './requests.ts';

/** Stands for the gateway's address until a request tells it. The manual gives the variable the same meaning. */
export const ADDRESS = '$ASSAY_URL';

const VARIABLE = /\$[A-Z_]+/g;

/** Percent-encodes all that a URL or a shell would misread, and leaves variables and a purl readable. */
const inUrl = (value: unknown) =>
  encodeURIComponent(String(value))
    .replaceAll('!', '%21')
    .replace(/%24(?=[A-Z_])|%3A|%40/g, decodeURIComponent);

const quoted = (text: string) => `'${text.replaceAll("'", "'\\''").replace(VARIABLE, `'"$&"'`)}'`;

function urlOf(path: string, { params = {}, query = {} }: Example): string {
  const pairs = Object.entries(query).map(([name, value]) => `${name}=${inUrl(value).replaceAll('%2F', '/')}`);
  const filled = path.replace(/{(\w+)}/g, (_, name: string) => inUrl(params[name]));
  return ADDRESS + filled + (pairs.length > 0 ? `?${pairs.join('&')}` : '');
}

/** The example as lines for a POSIX shell. */
export function curlFor({ method, path, access }: Endpoint, example: Example): string {
  const { body, before, keeps } = example;
  const curl = [
    `curl -sS ${method === 'GET' ? '' : `-X ${method} `}"${urlOf(path, example)}"`,
    access !== 'public' && '-H "Authorization: Bearer $ASSAY_API_KEY"',
    body !== undefined && "-H 'Content-Type: application/json'",
    body !== undefined && `-d ${quoted(jsonText(body).replaceAll('\n', '\n  '))}`,
    keeps && `| tee ${keeps.file}`,
  ];
  const after = keeps && `${keeps.variable}=$(node -p "require('./${keeps.file}').id")`;
  return [before, curl.filter(Boolean).join(' \\\n  '), after].filter(Boolean).join('\n');
}
