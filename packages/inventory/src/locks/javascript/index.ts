import type { Format } from '../format.ts';
import { NPM } from './npm.ts';

export const JAVASCRIPT: Format[] = [NPM];
