import type { EcosystemId } from '@assay/api';
import {
  buildNameIndex,
  ECOSYSTEMS,
  inRegistryShard,
  registryHash,
  type NameIndex,
  type Registry,
} from '@assay/domain';

/** One registry's lists of names, held compactly in memory. */
export class RegistryNames implements Registry {
  popular: ReadonlyMap<string, number> = new Map();
  lookAlikes: NameIndex | undefined;
  readonly capitalised = new Map<string, string>();
  readonly guessed = new Map<string, string>();
  private readonly shards = new Map<number, Uint32Array>();

  constructor(private readonly ecosystem: EcosystemId) {}

  /** `names` are most popular first. Undefined removes the list. */
  setPopular(names: string[] | undefined): void {
    this.popular = new Map(names?.map((name, position) => [name, position]));
    this.lookAlikes = names && buildNameIndex(this.ecosystem, names);
    for (const name of names ?? []) this.noteSpelling(name);
  }

  /** `hashes` are base64 of sorted 32-bit hashes. Undefined removes the shard. */
  setShard(shard: number, hashes: string | undefined): void {
    if (hashes === undefined) this.shards.delete(shard);
    else this.shards.set(shard, new Uint32Array(Uint8Array.from(Buffer.from(hashes, 'base64')).buffer));
  }

  noteSpelling(name: string): void {
    if (/[A-Z]/.test(name)) this.capitalised.set(name.toLowerCase(), name);
    const guess = ECOSYSTEMS[this.ecosystem].guessedName?.(name);
    if (guess) this.guessed.set(guess, name);
  }

  exists(name: string): boolean | undefined {
    if (this.shards.size === 0) return undefined;
    const { shard, hash } = registryHash(name);
    const hashes = this.shards.get(shard);
    return hashes !== undefined && inRegistryShard(hashes, hash);
  }
}
