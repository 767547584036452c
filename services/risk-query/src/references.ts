import type { EcosystemId } from '@assay/api';
import type { Reference } from '@assay/contracts';
import { buildNameIndex, inRegistryShard, registryHash, type NameIndex } from '@assay/domain';

const EPSS_SCALE = 1e9;
const NO_SCORE = -1;

/** KEV, EPSS and the lists of names, held compactly in memory. */
export class References {
  private kev = new Set<string>();
  private readonly epssBlocks = new Map<string, Int32Array>();
  private readonly shards = { npm: new Map<number, Uint32Array>(), pypi: new Map<number, Uint32Array>() };
  private readonly removers = new Map<string, () => void>();
  /** Each popular name's rank, from 0. The map is replaced, never changed. */
  readonly popular: Record<EcosystemId, ReadonlyMap<string, number>> = { npm: new Map(), pypi: new Map() };
  /** Real npm packages with capitals in their names, by their names in lower case. */
  readonly npmSpellings = new Map<string, string>();
  readonly names: Partial<Record<EcosystemId, NameIndex>> = {};

  set(key: string, reference: Reference | undefined): void {
    this.removers.get(key)?.();
    if (reference) this.removers.set(key, this.add(reference));
    else this.removers.delete(key);
  }

  noteNpmSpelling(name: string): void {
    if (/[A-Z]/.test(name)) this.npmSpellings.set(name.toLowerCase(), name);
  }

  keys = () => [...this.removers.keys()];

  private add(reference: Reference): () => void {
    switch (reference.kind) {
      case 'kev':
        this.kev = new Set(reference.cves);
        return () => this.kev.clear();
      case 'epss':
        return this.addEpss(reference.block, reference.scores);
      case 'popular':
        return this.addPopular(reference.ecosystem, reference.names);
      case 'registry':
        return this.addShard(reference.ecosystem, reference.shard, reference.hashes);
    }
  }

  private addEpss(block: string, scores: number[]) {
    const packed = new Int32Array(2000).fill(NO_SCORE);
    for (let at = 0; at < scores.length; at += 3) {
      const slot = (scores[at] ?? 0) * 2;
      packed[slot] = Math.round((scores[at + 1] ?? 0) * EPSS_SCALE);
      packed[slot + 1] = Math.round((scores[at + 2] ?? 0) * EPSS_SCALE);
    }
    this.epssBlocks.set(block, packed);
    return this.epssBlocks.delete.bind(this.epssBlocks, block); // A closure would keep `scores` alive.
  }

  private addPopular(ecosystem: EcosystemId, names: string[]) {
    this.popular[ecosystem] = new Map(names.map((name, rank) => [name, rank]));
    this.names[ecosystem] = buildNameIndex(ecosystem, names);
    if (ecosystem === 'npm') for (const name of names) this.noteNpmSpelling(name);
    return () => {
      this.popular[ecosystem] = new Map();
      this.names[ecosystem] = undefined;
    };
  }

  private addShard(ecosystem: EcosystemId, shard: number, hashes: string) {
    this.shards[ecosystem].set(shard, new Uint32Array(Uint8Array.from(Buffer.from(hashes, 'base64')).buffer));
    return () => void this.shards[ecosystem].delete(shard);
  }

  exploited = (cve: string) => this.kev.has(cve);

  epss = (cve: string) => {
    const block = this.epssBlocks.get(cve.slice(0, -3));
    const slot = Number(cve.slice(-3)) * 2;
    const [score = NO_SCORE, percentile = 0] = [block?.[slot], block?.[slot + 1]];
    return score === NO_SCORE ? undefined : { score: score / EPSS_SCALE, percentile: percentile / EPSS_SCALE };
  };

  /** Undefined when no list of that registry's names is loaded. */
  exists(ecosystem: EcosystemId, name: string): boolean | undefined {
    if (this.shards[ecosystem].size === 0) return undefined;
    const { shard, hash } = registryHash(name);
    const hashes = this.shards[ecosystem].get(shard);
    return hashes !== undefined && inRegistryShard(hashes, hash);
  }
}
