import type { Format } from './format.ts';
import { JAVASCRIPT } from './javascript/index.ts';
import { PYTHON } from './python/index.ts';

/** In the order in which they are tried on a file's content. */
export const FORMATS: Format[] = [...JAVASCRIPT, ...PYTHON];
