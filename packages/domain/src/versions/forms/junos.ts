import type { VersionForm } from './form.ts';

/** `21.4R3-S4.9` ends in the number of its build. */
export const junos: VersionForm = { typed: (version) => version.replace(/(?<=\d-?[a-z]\d+)\.\d+$/, '') };
