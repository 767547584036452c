import type { VersionForm } from './form.ts';

/** Advisories give a year and an update, as in `2019:cumulative_update_8`, and the first release as `2019:-`. */
export const exchange: VersionForm = {
  rewrite: (version) => version.replace(/[-_ ]rtm\b/, '').replace(/\b(?:update[_ ]rollup|ru)[_ ]?(?=\d)/, 'rollup'),
  example: '2019 CU14',
};
