import { isSeparator, plainOf, type Spelling } from './spelling.ts';

/** Counts the popular names that begin with the same words. */
export class Families {
  private readonly names: ReadonlySet<string>;
  private readonly sizes = new Map<string, number>();

  constructor(popular: ReadonlySet<string>) {
    this.names = popular;
    for (const name of popular) {
      if (name.startsWith('@types/')) continue;
      const plain = plainOf(name);
      for (let at = 1; at < plain.length; at++) {
        if (!isSeparator(plain.charCodeAt(at))) continue;
        const start = plain.slice(0, at);
        this.sizes.set(start, this.size(start) + 1);
      }
    }
  }

  private size(start: string): number {
    return this.sizes.get(start) ?? 0;
  }

  /** The names that build on this one, as `express-session` and `@vue/shared` do. */
  addOns({ plain }: Spelling): number {
    return this.size(plain) + this.size(`@${plain}`);
  }

  /** Whether type declarations for it are popular too, which means that people import it themselves. */
  hasTypes({ name }: Spelling): boolean {
    return this.names.has(`@types/${name}`) || this.names.has(`types-${name}`);
  }

  inScope({ scope }: Spelling): number {
    return this.size(`@${scope}`);
  }

  /** The unscoped names that begin with a scope's name. */
  besideScope(scope: string): number {
    return this.size(scope);
  }

  /** The names in its scope that begin with `word`, such as `@azure/arm-*`. */
  inSeries({ scope }: Spelling, word: string): number {
    return this.size(`@${scope}/${word}`);
  }
}
