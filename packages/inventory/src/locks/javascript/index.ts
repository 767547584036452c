import type { Format } from '../format.ts';
import { BUN } from './bun.ts';
import { NPM } from './npm.ts';
import { PNPM } from './pnpm.ts';
import { YARN } from './yarn.ts';

/** Bun goes first: its JSON has trailing commas, which the readers of strict JSON refuse. */
export const JAVASCRIPT: Format[] = [BUN, NPM, PNPM, YARN];
