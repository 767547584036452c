import type { Format } from '../format.ts';

export const PYTHON: Format[] = [];
