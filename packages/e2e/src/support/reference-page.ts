// Reads the examples off the served reference, and runs them as a reader would.
import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { scratchDir } from '@assay/testing';

const LISTING = /<figcaption>([^<]*)<\/figcaption><pre id="([^"]+)"[^>]*>([^<]*)<\/pre>/g;
const unescape = (html: string) => html.replace(/&#(\d+);/g, (_, code: string) => String.fromCharCode(Number(code)));
const bodyIn = (text: string): unknown => (text ? JSON.parse(text) : undefined);

export function examplesOn(page: string) {
  const listings = [...page.matchAll(LISTING)];
  /** By what `pattern` captures of each listing's id, in the order of the page. */
  const collect = <Value>(pattern: RegExp, read: (text: string, caption: string) => Value) =>
    Object.fromEntries(
      listings.flatMap(([, caption = '', id = '', html = '']) => {
        const name = pattern.exec(id)?.[1];
        return name ? [[name, read(unescape(html), caption)] as const] : [];
      }),
    );
  return {
    requests: collect(/(.+)-request$/, (text) => text),
    verifiers: collect(/^verify-(.+)/, (text) => text),
    answers: collect(/(.+)-answer$/, (text, caption) => ({
      status: Number(/\d+/.exec(caption)),
      body: bodyIn(text),
      shortened: caption.includes('cut short') || undefined,
    })),
    deliveries: collect(/(.+)-delivery$/, (text) => {
      const [head = '', body = ''] = text.split('\n\n');
      const headers = head.split('\n').map((line) => line.split(': ') as [string, string]);
      return { headers: Object.fromEntries(headers), body: bodyIn(body) };
    }),
  };
}

/** A shell whose variables and files last from one paste to the next. It resolves to what curl was answered. */
export function terminal(env: Record<string, string>) {
  const home = scratchDir();
  writeFileSync(join(home, '.curlrc'), 'dump-header = head\n');
  writeFileSync(join(home, 'variables'), '');
  return async (lines: string) => {
    const script = `set -aeu\n. ./variables\n${lines}\nexport -p > variables`;
    const options = { cwd: home, env: { PATH: process.env.PATH, CURL_HOME: home, ...env }, maxBuffer: Infinity };
    const { stdout } = await promisify(execFile)('sh', ['-c', script], options);
    return { status: Number(readFileSync(join(home, 'head'), 'utf8').split(' ')[1]), text: stdout };
  };
}

const SHOWN_ITEMS = 2;

/** An answer as the page shows it, with only the start of each long list of objects. */
export function asShown(status: number, text: string) {
  let shortened: true | undefined;
  const shorten = (_: string, value: unknown) => {
    if (!Array.isArray(value) || value.length <= SHOWN_ITEMS || typeof value[0] !== 'object') return value;
    shortened = true;
    return value.slice(0, SHOWN_ITEMS) as unknown;
  };
  const body: unknown = text ? JSON.parse(text, shorten) : undefined;
  return { status, body, shortened };
}

const DIFFERS_BY_RUN = {
  uuid: /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g,
  incident: /(?<="id":")[\w-]{27}(?=")/g,
  time: /\d{4}-\d\d-\d\dT[\d:.]+Z/g,
  seconds: /(?<="webhook-timestamp":")\d+/g,
  milliseconds: /(?<="duration_ms":)\d+/g,
  signature: /(?<=sha256=)[\da-f]{64}|(?<=v1,)[\w+/]{43}=/g,
};

/** On a busy machine, a project's answer may have a note that its evaluation is a moment behind. */
function withoutLag(this: object, key: string, value: unknown) {
  return key === 'note' && 'evaluated_at' in this ? undefined : value;
}

/** Blanks what no two runs share. Only a value of the expected form is blanked. */
export function steady(value: unknown): unknown {
  const json = JSON.stringify(value, withoutLag);
  return JSON.parse(Object.values(DIFFERS_BY_RUN).reduce((text, form) => text.replace(form, '0'), json));
}
