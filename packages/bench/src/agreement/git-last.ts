// osv-scanner reads no further than a GIT range, so it misses the version ranges that stand after one. Scanning again
// with the same ranges in another order shows which differences come from that.
import { writeFeeds } from '@assay/testing';
import type { RawOsv } from '../lib/raw-feeds.ts';

const isGit = ({ type }: { type: string }) => type === 'GIT';

const hidesRanges = ({ affected = [] }: RawOsv) =>
  affected.some(({ ranges = [] }) => ranges.some((range, at) => !isGit(range) && ranges.slice(0, at).some(isGit)));

const gitLast = (record: RawOsv): RawOsv => ({
  ...record,
  affected: record.affected?.map((entry) => ({
    ...entry,
    ranges: entry.ranges?.toSorted((a, b) => Number(isGit(a)) - Number(isGit(b))),
  })),
});

/** A folder of feeds with the ranges in that order. Undefined when they already are. */
export const feedsWithGitLast = async (ecosystem: string, records: RawOsv[]) =>
  records.some(hidesRanges) ? writeFeeds({ [`osv/${ecosystem}/all.zip`]: records.map(gitLast) }) : undefined;
