// The table of ecosystems: a line for each, exported under its id.
export { crates as 'crates.io' } from './crates.ts';
export { go } from './go.ts';
export { maven } from './maven.ts';
export { npm } from './npm.ts';
export { nuget } from './nuget.ts';
export { packagist } from './packagist.ts';
export { pypi } from './pypi.ts';
export { rubygems } from './rubygems.ts';
