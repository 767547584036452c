// Files that declare dependencies which cannot be checked from them. A scan names them, so that none passes unseen.
import type { EcosystemId } from '@assay/api';

export interface Manifest {
  /** A lock file of this ecosystem may cover it. */
  ecosystem?: EcosystemId;
  /** Matches its text when it has dependencies. */
  declares?: RegExp;
  reason: string;
}

const unlocked = (ecosystem: EcosystemId, how: string, declares?: RegExp): Manifest => ({
  ecosystem,
  declares,
  reason: `it has no lock file. ${how}`,
});

const MANIFESTS: [fileName: RegExp, Manifest][] = [
  [
    /^package\.json$/,
    unlocked('npm', 'Write one with `npm install --package-lock-only`', /[dD]ependencies"\s*:\s*\{\s*"/),
  ],
  [/^pyproject\.toml$/, unlocked('pypi', 'Write one with `uv lock`, or the like', /dependencies|dependency-groups/)],
  [/^setup\.(py|cfg)$/, unlocked('pypi', 'Pin its requirements with `pip-compile`', /install_requires/)],
  [/^requirements.*\.in$/, unlocked('pypi', 'Write one with `pip-compile`')],
  [
    /^constraints.*\.txt$/,
    { ecosystem: 'pypi', reason: 'no requirements file is beside it. Name it to scan its pins' },
  ],
  [/^pipfile$/, unlocked('pypi', 'Write one with `pipenv lock`')],
  [/^cargo\.toml$/, unlocked('crates.io', 'Write one with `cargo generate-lockfile`', /dependencies/)],
  [
    /^(gemfile|gems\.rb)$|\.gemspec$/,
    unlocked('rubygems', 'Write one with `bundle lock`', /\bgem(spec)?\b|dependency/),
  ],
  [/^composer\.json$/, unlocked('packagist', 'Write one with `composer update --no-install`', /"require/)],
  [/^build\.gradle(\.kts)?$/, unlocked('maven', "Switch on Gradle's dependency locking", /dependencies/)],
  [/\.(cs|fs|vb)proj$/, unlocked('nuget', 'Write one with `dotnet restore --use-lock-file`', /<PackageReference/i)],
  [
    /^pom\.xml$/,
    { declares: /<dependency>/, reason: 'it has no lock file. Scan an SBOM from `cyclonedx:makeAggregateBom`' },
  ],
  [/^bun\.lockb$/, { reason: 'it is binary. Write bun.lock with `bun install --save-text-lockfile`' }],
  [
    /(^|[._-])(s?bom|cdx|cyclonedx)\.xml$|\.spdx(\.(xml|rdf|ya?ml))?$/,
    { reason: 'it is not JSON. Write the SBOM as JSON' },
  ],
  [
    /^(packages\.config|build\.sbt|(deno|paket|gopkg|glide|conda-lock|pixi)\.lock|conda-lock\.ya?ml|environment\.ya?ml)$/,
    { declares: /package|depend|npm|nuget|projects|imports/i, reason: 'its format is not read. Scan an SBOM of it' },
  ],
  [
    /^((mix|pubspec|podfile|conan|renv|rebar|stack\.yaml)\.lock|package\.resolved|cabal\.project\.freeze)$/,
    { reason: 'its ecosystem is not covered' },
  ],
];

/** What a file is by its name, without its folder. */
export const manifestNamed = (name: string) => MANIFESTS.find(([pattern]) => pattern.test(name.toLowerCase()))?.[1];
