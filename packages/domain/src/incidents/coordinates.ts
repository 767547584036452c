// How people write a package and its version in the registries beyond npm and PyPI.
import type { EcosystemId } from '@assay/api';

export interface Named {
  name: string;
  /** The version or range that was written with it. */
  version?: string;
}

const COORDINATES = /^([\w.+-]+) ?[:/] ?([\w.+-]+)(?:(?: ?[:@] ?| (?=[\d[(<>=]))(.+))?$/;
const PACKAGING = /^(?:[jwear]ar|pom|ejb|zip|bundle|test-jar|maven-plugin)$/;
const SCOPE = /^(?:compile|provided|runtime|test|system|import)$/;

/** Maven's `group:artifact:jar:classifier:version:scope`, Gradle's `group:artifact:version:classifier@jar`, or a path. */
function readMaven(text: string): Named | undefined {
  const path = /^([\w.+-]+(?:\/[\w.+-]+)*?)\/([\w.+-]+)(?:\/(\d[\w.+-]*))?\/?$/.exec(text);
  if (path) return { name: `${path[1]?.replaceAll('/', '.')}:${path[2]}`, version: path[3] };

  const [, group, artifact, tail = ''] = COORDINATES.exec(text.replace(/@[jwea]ar$/, '')) ?? [];
  if (!artifact) return undefined;
  const parts = tail.split(':');
  if (SCOPE.test(parts.at(-1) ?? '')) parts.pop();
  const version = PACKAGING.test(parts[0] ?? '') ? parts.slice(1).at(-1) : parts[0];
  return { name: `${group}:${artifact}`, version: version || undefined };
}

/** `name:1.2.3`, `name (1.2.3)`, `name = "1.2.3"`, `name ~> 1.2` or `name@1.2.3`. */
function readPlain(text: string): Named | undefined {
  const [, name, tail] =
    /^([^\s@:=<>^~(]+)(?:\s*[@:]\s*|\s*=\s*(?=")|\s*(?=[=<>^~(])|\s+(?=v?\d|\[|dev-))(.+)$/.exec(text) ?? [];
  return name && tail ? { name, version: tail.replace(/^\(([^,]*)\)$/, '$1') } : undefined;
}

/** A module's address, or its path in a proxy, where `!a` is `A`. A line of `go.sum` ends in a hash. */
function readGo(text: string): Named {
  const path = text
    .replace(/^https?:\/\/(?:pkg\.go\.dev\/)?/, '')
    .replace(/(?:\/go\.mod)? h1:\S+$/, '')
    .replace(/!([a-z])/g, (_, letter: string) => letter.toUpperCase());
  const { name, version } = readPlain(path) ?? { name: path };
  return { name: name.replace(/(?:\.git)?\/?$/, ''), version };
}

const READERS: Partial<Record<EcosystemId, (text: string) => Named | undefined>> = {
  maven: readMaven,
  go: readGo,
  // `Name/1.2.3` is how NuGet's own files write it.
  nuget: (text) => readPlain(text.replace(/\/(?=\d)/, ':')),
};

export const readCoordinates = (ecosystem: EcosystemId, text: string): Named =>
  (READERS[ecosystem] ?? readPlain)(text) ?? { name: text };
