// The table of ecosystems: a line for each, exported under its id.
export { npm } from './npm.ts';
export { pypi } from './pypi.ts';
