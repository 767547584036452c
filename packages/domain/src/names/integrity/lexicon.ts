import { LetterModel } from './letter-model.ts';
import { plainOf, wordsOf, type Spelling } from './spelling.ts';

/** The price of coining a word, or of gluing two together, over that of its letters or parts. */
const COINING_BITS = 2;
const MIN_PART = 2;

/** These only repeat the name of the package they describe. */
const isTypes = (name: string) => name.startsWith('@types/');

/** The words of popular names, which are also the stock from which honest authors name their packages. */
export class Lexicon {
  private readonly names: ReadonlySet<string>;
  private readonly counts = new Map<string, number>();
  private readonly letters: LetterModel;
  private total = 0;

  constructor(popular: ReadonlySet<string>) {
    this.names = popular;
    for (const name of popular) {
      if (isTypes(name)) continue;
      for (const word of wordsOf(plainOf(name))) {
        this.counts.set(word, (this.counts.get(word) ?? 0) + 1);
        this.total++;
      }
    }
    this.letters = new LetterModel(this.counts.keys());
  }

  isName(word: string): boolean {
    return this.names.has(word);
  }

  has(word: string): boolean {
    return this.counts.has(word);
  }

  /** How often popular names use the word. The target's own use would make every copy of it look ordinary. */
  uses(word: string, target: Spelling): number {
    const count = this.counts.get(word) ?? 0;
    return count > 0 && target.words.includes(word) && !isTypes(target.name) ? count - 1 : count;
  }

  /** Whether the word is two that are in common use, as `pipetools` is. */
  isCompound(word: string, target: Spelling): boolean {
    for (let cut = MIN_PART; cut < word.length - MIN_PART; cut++)
      if (this.uses(word.slice(0, cut), target) > 1 && this.uses(word.slice(cut), target) > 1) return true;
    return false;
  }

  /** How hard the words are to say, in bits. */
  spellingBits(words: string[]): number {
    return words.reduce((sum, word) => sum + this.letters.bits(word), 0);
  }

  /** How unlikely someone who had never heard of `target` is to come up with these words, in bits. */
  surprise(words: string[], target: Spelling): number {
    const single = (word: string, uses = this.uses(word, target)) =>
      Math.min(this.letters.bits(word) + COINING_BITS, uses > 0 ? Math.log2(this.total / uses) : Infinity);
    let sum = 0;
    for (const word of words) {
      let bits = single(word);
      for (let cut = MIN_PART; cut <= word.length - MIN_PART; cut++) {
        const [head, tail] = [word.slice(0, cut), word.slice(cut)];
        const [headUses, tailUses] = [this.uses(head, target), this.uses(tail, target)];
        if (headUses + tailUses > 0)
          bits = Math.min(bits, single(head, headUses) + single(tail, tailUses) + COINING_BITS);
      }
      sum += bits;
    }
    return sum;
  }
}
