import type { Reference } from '@assay/contracts';
import { perEcosystem } from '@assay/domain';
import { RegistryNames } from './registry-names.ts';

const EPSS_SCALE = 1e9;
const NO_SCORE = -1;

/** KEV, EPSS and the lists of names, held compactly in memory. */
export class References {
  private kev = new Set<string>();
  private readonly epssBlocks = new Map<string, Int32Array>();
  /** For each loaded record, the function that unloads it. */
  private readonly removers = new Map<string, () => void>();
  readonly registries = perEcosystem((ecosystem) => new RegistryNames(ecosystem));

  set(key: string, reference: Reference | undefined): void {
    this.removers.get(key)?.();
    if (reference) this.removers.set(key, this.add(reference));
    else this.removers.delete(key);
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
        return this.addPopular(this.registries[reference.ecosystem], reference.names);
      case 'registry':
        return this.addShard(this.registries[reference.ecosystem], reference.shard, reference.hashes);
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

  private addPopular(registry: RegistryNames, names: string[]) {
    registry.setPopular(names);
    return () => registry.setPopular(undefined);
  }

  private addShard(registry: RegistryNames, shard: number, hashes: string) {
    registry.setShard(shard, hashes);
    return () => registry.setShard(shard, undefined);
  }

  exploited = (cve: string) => this.kev.has(cve);

  epss = (cve: string) => {
    const block = this.epssBlocks.get(cve.slice(0, -3));
    const slot = Number(cve.slice(-3)) * 2;
    const [score = NO_SCORE, percentile = 0] = [block?.[slot], block?.[slot + 1]];
    return score === NO_SCORE ? undefined : { score: score / EPSS_SCALE, percentile: percentile / EPSS_SCALE };
  };
}
