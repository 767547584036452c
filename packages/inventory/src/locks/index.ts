import { cargoLock } from './cargo/cargo-lock.ts';
import { composerLock } from './composer/composer-lock.ts';
import type { Format } from './format.ts';
import { goMod } from './go/go-mod.ts';
import { gradleLockfile } from './gradle.ts';
import { JAVASCRIPT } from './javascript/index.ts';
import { nugetLock } from './nuget.ts';
import { PYTHON } from './python/index.ts';
import { gemfileLock } from './ruby/gemfile-lock.ts';

/** In the order in which they are tried on a file's content. */
export const FORMATS: Format[] = [
  ...JAVASCRIPT,
  goMod,
  cargoLock,
  gemfileLock,
  composerLock,
  gradleLockfile,
  nugetLock,
  ...PYTHON,
];
