import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { EcosystemId } from '@assay/api';
import { osvFeed } from '@assay/domain';
import { chosenFolders, isOptionalFolder, mayBeAbsent } from '../ecosystems.ts';
import { remote } from '../http/remote.ts';
import { nvdApi } from '../nvd/api.ts';
import { nameListUrls, type FeedSettings } from '../settings.ts';
import { checkArchive, checkEpss, checkKev, checkNames, checkPopular, type Check } from './checks.ts';
import { replaceFile } from './replace-file.ts';

interface Downloading {
  signal: AbortSignal;
  progress: (fraction: number) => void;
}

type Write = (draft: string, downloading: Downloading) => Promise<void>;

/** A feed is one file, so that a folder holds it whole or not at all. */
interface FeedFile {
  feed: string;
  /** Its place in a folder of feeds. */
  file: string;
  /** A mirror that has never had it is not at fault. */
  mayBeAbsent?: boolean;
  downloadInto: (dir: string, downloading: Downloading) => Promise<void>;
}

const toDisk = (path: string) => createWriteStream(path, { flush: true });

/** Every page of the API as one document, in the format that a page has. */
async function* nvdDocument(settings: FeedSettings, { signal, progress }: Downloading): AsyncIterable<string> {
  let count = 0;
  yield '{"format":"NVD_CVE","version":"2.0","vulnerabilities":[';
  for await (const { records, fraction } of nvdApi(settings).pages({}, signal)) {
    yield records.map((record) => `${count++ > 0 ? ',' : ''}\n${record}`).join('');
    progress(fraction);
  }
  yield `\n],"totalResults":${count}}\n`;
}

/** The feeds that the settings name, as files that `feeds import` takes. An address of `off` leaves one out. */
export function feedFiles(settings: FeedSettings): FeedFile[] {
  const from = (url: string, feed: string, file: string, write: Write): FeedFile[] =>
    url === 'off'
      ? []
      : [
          {
            feed,
            file,
            downloadInto: (dir, downloading) => replaceFile(join(dir, file), (draft) => write(draft, downloading)),
          },
        ];
  const copied = (
    url: string,
    feed: string,
    file: string,
    check: Check,
    request?: { path: string[]; optional: boolean },
  ) =>
    from(url, feed, file, (draft, { signal }) =>
      remote(url, { retryMs: settings.FEEDS_RETRY_MS }).get({ ...request, signal }, async ({ body }) => {
        await pipeline(body, toDisk(draft));
        await check(draft);
      }),
    );
  const folders = chosenFolders(settings.FEEDS_ECOSYSTEMS, 'fetch');
  const archiveOf = (folder: string) =>
    copied(settings.OSV_URL, osvFeed(folder), `osv/${folder}/all.zip`, checkArchive, {
      path: [folder, 'all.zip'],
      optional: isOptionalFolder(folder),
    }).map((file) => ({ ...file, mayBeAbsent: mayBeAbsent(settings.FEEDS_ECOSYSTEMS, folder) }));

  return [
    ...copied(settings.KEV_URL, 'kev', 'kev/known_exploited_vulnerabilities.json', checkKev),
    ...copied(settings.EPSS_URL, 'epss', 'epss/epss_scores-current.csv.gz', checkEpss),
    ...EcosystemId.options.flatMap((ecosystem) => {
      const { popular = 'off', all = 'off' } = nameListUrls(settings)[ecosystem] ?? {};
      return [
        ...copied(popular, `popular-${ecosystem}`, `names/top-${ecosystem}-packages.min.json`, checkPopular),
        ...copied(all, `registry-${ecosystem}`, `names/all-${ecosystem}.txt`, checkNames),
      ];
    }),
    ...folders.filter((folder) => !isOptionalFolder(folder)).flatMap(archiveOf),
    ...from(settings.NVD_URL, 'nvd', 'nvd/all.json.gz', (draft, downloading) =>
      pipeline(nvdDocument(settings, downloading), createGzip(), toDisk(draft)),
    ),
    ...folders.filter(isOptionalFolder).flatMap(archiveOf),
  ];
}
