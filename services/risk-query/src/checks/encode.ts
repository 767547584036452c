import type { CheckResult } from '@assay/api';

/** The last stage of a check. */
export const encode = (result: CheckResult): string => JSON.stringify(result);
