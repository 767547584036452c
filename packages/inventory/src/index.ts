export type { Inventory } from './inventory.ts';
export { readInventory } from './read.ts';
export type { Sbom } from './sbom/flatten.ts';
export { SbomFault } from './sbom/json.ts';
export { readSbom, readWholeSbom } from './sbom/read.ts';
