import { ITEM_FAILED, type CheckResult } from '@assay/api';
import type { CheckRequest } from '@assay/domain';

/** The last stage of a check. */
export const encode = (result: CheckResult): string => JSON.stringify(result);

/** One row of a BatchResponse. The result is null when its check failed. */
export function encodeRow({ name, version }: CheckRequest, result: CheckResult | null): string {
  const outcome = result ? `null,"result":${encode(result)}` : `"${ITEM_FAILED}","result":null`;
  return `{"product":${JSON.stringify(name)},"version":${JSON.stringify(version)},"error":${outcome}}`;
}

export const encodeBatch = (rows: string[]) => `{"results":[${rows.join()}],"count":${rows.length}}`;
