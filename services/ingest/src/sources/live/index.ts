import { EcosystemId } from '@assay/api';
import { osvFeed } from '@assay/domain';
import { chosenFolders, isOptionalFolder, mayBeAbsent, nameListUrls, remote, type Remote } from '@assay/feeds';
import { epssDate, readEpss } from '../../formats/epss.ts';
import { readKev } from '../../formats/kev.ts';
import { readPopular, readRegistry } from '../../formats/names.ts';
import { readBytes } from '../../read/bytes.ts';
import type { Settings } from '../../settings.ts';
import { MAX_AGE_HOURS, type Item, type Source } from '../../source.ts';
import { optionalLast } from '../osv-folders.ts';
import { download } from './download.ts';
import { nvdPages } from './nvd.ts';
import { osvBucket } from './osv.ts';

const MINUTE_MS = 60_000;
/** Feeds that change daily or less are asked this many times less often than OSV and KEV. */
const SLOW_FEED_FACTOR = 6;

/** The live feeds that the settings name. An address of `off` leaves one out. */
export function liveSources(settings: Settings): Source[] {
  const often = { everyMs: settings.FEEDS_SYNC_MINUTES * MINUTE_MS };
  const seldom = { everyMs: often.everyMs * SLOW_FEED_FACTOR };
  const advisories = { essential: true, maxAgeHours: MAX_AGE_HOURS.advisories };
  const names = { essential: false, maxAgeHours: MAX_AGE_HOURS.names, live: seldom };

  const from = (url: string, describe: (server: Remote) => Source) =>
    url === 'off' ? [] : [describe(remote(url, { retryMs: settings.FEEDS_RETRY_MS }))];
  const wholeFile = (
    url: string,
    source: Omit<Source, 'parts'>,
    read: (path: string, name: string) => AsyncIterable<Item>,
  ) =>
    from(url, (server) => ({
      ...source,
      async *parts({ cursor, signal, progress }) {
        progress(source.feed, 0);
        for await (const { path, etag, name } of download(server, { signal }, cursor.etag)) {
          yield { name, items: () => read(path, name), cursor: { etag }, snapshot: true };
        }
      },
    }));

  return optionalLast([
    ...wholeFile(
      settings.KEV_URL,
      { feed: 'kev', essential: true, maxAgeHours: MAX_AGE_HOURS.kev, live: often },
      (path) => readKev(readBytes(path)),
    ),
    ...wholeFile(
      settings.EPSS_URL,
      { feed: 'epss', essential: false, maxAgeHours: MAX_AGE_HOURS.epss, live: seldom },
      async function* (path, name) {
        yield* readEpss(readBytes(path), (await epssDate(readBytes(path), name)) ?? Date.now());
      },
    ),
    ...EcosystemId.options.flatMap((ecosystem) => {
      const { popular = 'off', all = 'off' } = nameListUrls(settings)[ecosystem] ?? {};
      return [
        ...wholeFile(popular, { feed: `popular-${ecosystem}`, ...names }, (path) =>
          readPopular(readBytes(path), ecosystem),
        ),
        ...wholeFile(all, { feed: `registry-${ecosystem}`, ...names }, (path) =>
          readRegistry(readBytes(path), ecosystem),
        ),
      ];
    }),
    ...chosenFolders(settings.FEEDS_ECOSYSTEMS, 'fetch').flatMap((folder) =>
      from(settings.OSV_URL, (bucket) => ({
        feed: osvFeed(folder),
        ...advisories,
        essential: !isOptionalFolder(folder),
        mayBeAbsent: mayBeAbsent(settings.FEEDS_ECOSYSTEMS, folder),
        live: often,
        parts: osvBucket(bucket, folder),
      })),
    ),
    ...from(settings.NVD_URL, () => ({
      feed: 'nvd',
      ...advisories,
      live: { everyMs: settings.NVD_SYNC_MINUTES * MINUTE_MS },
      parts: nvdPages(settings),
    })),
  ]);
}
