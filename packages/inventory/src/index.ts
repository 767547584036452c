export type { Inventory } from './inventory.ts';
export { readInventory } from './read.ts';
export { readSbom, SbomFault, type Sbom } from './sbom.ts';
