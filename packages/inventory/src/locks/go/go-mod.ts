// The modules that a go.mod file builds with.
import type { Source } from '../../source.ts';
import type { Entry, Format } from '../format.ts';
import { opensWith } from '../opening.ts';
import { directivesOf, keyOf, type Directives, type Module } from './directives.ts';
import { downloadedModules, GO_SUM } from './go-sum.ts';
import { isBelow, isExact, versionOfRelease } from './versions.ts';

/** From this release on, go.mod lists the indirect modules too. */
const FIRST_COMPLETE = 'v1.17.0-0';
/** What Go assumes of a file with no go line. */
const DEFAULT_RELEASE = '1.16';
/** What Go writes for a module that only exists in a workspace. */
const PLACEHOLDER = /-00010101000000-0{12}$/;

const minimumOf = ({ go }: Directives) => versionOfRelease(go?.value ?? DEFAULT_RELEASE) ?? FIRST_COMPLETE;

/** Go builds with the highest version that is asked for. One that it has yet to resolve may be that. */
function selected(modules: Module[], { excluded }: Directives): Module[] {
  const isExcluded = ({ name, version }: Module) => excluded.has(keyOf(name, version));
  const highest = new Map<string, Module>();
  for (const module of modules) {
    const key = isExact(module.version) && !isExcluded(module) ? module.name : keyOf(module.name, module.version);
    const other = highest.get(key) ?? module;
    const higher = isBelow(other.version, module.version) ? module : other;
    highest.set(key, { ...higher, direct: module.direct || other.direct });
  }
  return [...highest.values()];
}

function entryOf(module: Module, { replacements, excluded }: Directives): Entry {
  const key = keyOf(module.name, module.version);
  const replacement = replacements.get(key) ?? replacements.get(keyOf(module.name));
  if (replacement && !replacement.version) return { ...module, origin: 'path' };
  if (!replacement && excluded.has(key))
    return { ...module, origin: 'unpinned', reason: 'its version is excluded, so Go will choose another' };

  // The line of the replacement is the one to change for an upgrade.
  const entry = { ...module, ...(replacement && { ...replacement, file: undefined }) };
  const { name, version = '' } = entry;
  if (!isExact(version)) return { ...entry, origin: 'unpinned', reason: 'it has no exact version. Run go mod tidy' };
  return /^[^/.]*\./.test(name) && !PLACEHOLDER.test(version) ? entry : { ...entry, origin: 'path' };
}

function standardLibrary(directives: Directives): Entry {
  const { go, toolchain } = directives;
  const version = toolchain && versionOfRelease(toolchain.value.replace(/^go/, ''));
  // Go ignores a toolchain that is older than the go line. `go 1.23` is met by that release's candidates too.
  const minimum = minimumOf(directives) + (/^\d+\.\d+$/.test(go?.value ?? '') ? '-0' : '');
  if (version && !isBelow(version, minimum)) return { name: 'stdlib', version, line: toolchain.line, direct: true };
  const reason = 'the go line is only a minimum, and no toolchain line says which Go builds the module';
  return { name: 'stdlib', line: go?.line ?? 1, origin: 'own', reason };
}

function omittedModules(source: Source, directives: Directives, listed: Entry[]): Entry[] {
  const { module, required, excluded, go } = directives;
  if (required.length === 0 || !isBelow(minimumOf(directives), FIRST_COMPLETE)) return [];
  const downloaded = source.beside(GO_SUM, downloadedModules);
  if (!downloaded) {
    const reason = 'below go 1.17 only go.sum lists them all, and there is none beside this file';
    return [{ name: 'indirect modules', line: go?.line ?? 1, origin: 'unread', reason }];
  }
  const known = new Set([module, ...[...required, ...listed].map(({ name }) => name)]);
  const others = downloaded.filter(({ name, version }) => !known.has(name) && !excluded.has(keyOf(name, version)));
  return selected(others, directives).map((other) => entryOf(other, directives));
}

const MARKER = /^[ \t]*(?:go[ \t]+1\.\d|require[ \t]*\(|require[ \t]+\S+[ \t]+v\d)/m;

export const goMod: Format = {
  id: 'go.mod',
  ecosystem: 'go',
  fileName: /(?:^|\/)go\.mod$/i,
  marker: MARKER,
  recognises: (source) =>
    opensWith(/^(?:module|go|require|replace)[\s(]/, MARKER)(source) && /^[ \t]*module[ \t(]/m.test(source.text),
  read(source) {
    const directives = directivesOf(source.text);
    const listed = selected(directives.required, directives).map((module) => entryOf(module, directives));
    return {
      entries: [...listed, ...omittedModules(source, directives, listed), standardLibrary(directives)],
      projects: [{ name: directives.module }],
    };
  },
};
