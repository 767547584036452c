import { createClient } from '@assay/client';
import { quickFetch } from '@assay/proxy';
import { dataDirOf, readStackFile } from '@assay/terminal';

/** A client of the server at ASSAY_URL, else of the local stack. */
export function connect() {
  const { ASSAY_URL: url, ASSAY_API_KEY: key } = process.env;
  const local = readStackFile(dataDirOf());
  // The local stack's key is never sent to another server.
  const found = {
    url: (url || local?.url)?.replace(/\/+$/, ''),
    key: key?.trim() || (!url || url === local?.url ? local?.api_key : undefined),
  };
  if (!found.url) throw new Error(`No stack runs on ${dataDirOf()}. Start one, or set ASSAY_URL and ASSAY_API_KEY`);
  if (!/^https?:\/\/[^@]+$/.test(found.url))
    throw new Error('ASSAY_URL must be an http or https address without credentials');
  if (!found.key || !/^[\x21-\x7e]+$/.test(found.key))
    throw new Error('Set ASSAY_API_KEY to an API key of the Assay at ASSAY_URL');
  return createClient({ url: found.url, apiKey: found.key, fetch: quickFetch() });
}
