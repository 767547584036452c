import type { Component } from '@assay/api';

/** What a file lists. */
export interface Inventory {
  components: (Component & { line?: number })[];
  /** Entries that name no exact registry version, and so are never sent. */
  unchecked: { name: string; reason: string; line?: number }[];
}
