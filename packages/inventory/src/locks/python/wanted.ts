import { namedIn } from './requirement.ts';

/** A dependency, as a lock file or a manifest names it. */
export interface Wanted {
  name: string;
  extras?: string[];
  /** A marker or an extra decides whether it is installed, so it may rightly have no entry. */
  isConditional?: boolean;
  /** Where the file tells apart the entries of one name. */
  version?: string;
}

/** From a list of requirements, some of which may be addresses that end in `#egg=name`. */
export function wantedIn(requirements: string[] = []): Wanted[] {
  return requirements.flatMap((text) => {
    const isAddress = /^(-e\s|[\w+]+:|[./])/.test(text);
    const named = namedIn(
      (isAddress ? /[#&]egg=(.*)|^-e\s+([\w.-]+[ [].*)/.exec(text)?.slice(1).join('') : text.trim()) ?? '',
    );
    return named ? [{ name: named.name, extras: named.extras, isConditional: text.includes(';') }] : [];
  });
}
