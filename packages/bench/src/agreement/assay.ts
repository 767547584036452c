// What Assay says of purls and of documents.
import { MAX_BATCH_ITEMS, type BatchResponse, type CheckResult, type SbomResponse } from '@assay/api';
import type { Api } from '@assay/testing';

export interface AssayAnswer {
  result: CheckResult | null;
  error: string | null;
}

async function post<Body>(api: Api, path: string, request: unknown): Promise<Body> {
  const { status, body } = await api.post<Body>(path, request);
  if (status !== 200) throw new Error(`POST ${path} gave ${status}: ${JSON.stringify(body)}`);
  return body;
}

/** One answer for each purl, in order. */
export async function askByPurl(api: Api, purls: string[]): Promise<AssayAnswer[]> {
  const answers: AssayAnswer[] = [];
  for (let at = 0; at < purls.length; at += MAX_BATCH_ITEMS) {
    const items = purls.slice(at, at + MAX_BATCH_ITEMS).map((purl) => ({ purl }));
    answers.push(...(await post<BatchResponse>(api, '/v1/check/batch?include=cves', { items })).results);
  }
  return answers;
}

/** The document's row for each of the purls, in order. */
export async function askBySbom(api: Api, document: string, purls: string[]): Promise<AssayAnswer[]> {
  const { results } = await post<SbomResponse>(api, '/v1/sbom?coverage=all&include=cves', document);
  return purls.map((purl) => {
    const row = results.find((other) => other.purl === purl);
    return { result: row?.result ?? null, error: row ? (row.error ?? row.outside_coverage_reason) : 'it has no row' };
  });
}
