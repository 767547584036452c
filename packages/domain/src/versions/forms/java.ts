import type { VersionForm } from './form.ts';

/** `1.9.0` is left alone. Nobody runs it, and Bitnami uses it as "just above 1.8" to start a range that ends in 8.0. */
const OLD_STYLE = /^1\.([5-8])(?=[._-]|$)/;
const UPDATE = /^(\d+)(?:\.0)*[-_ ]?(?:update[_ ]?|u|_)(\d+).*/;
/** Corretto and Alpine write update 392, build 8, as 8.392.08. */
const UPDATE_SECOND = /^8\.([2-9]\d\d)\.[01]?\d(?!\d).*/;
/** Oracle's installers for Windows write update 291, build 10, as 8.0.2910.10. */
const WINDOWS_INSTALLER = /^([5-8])\.0\.(\d+)0\.\d+$/;
const BUILD = /^(\d+\.0\.\d+)(?:[._+]\d+|-b?\d+)+/;

/** `8u292`, `1.8.0_292-b10` and each vendor's build of it are all 8.0.292. */
export const java: VersionForm = {
  rewrite: (version) =>
    version
      .replace(/^1\.8\.0-(?=\d{3}$)/, '8u')
      .replace(OLD_STYLE, '$1')
      .replace(UPDATE, (_, major: string, update: string) => `${major}.0.${Number(update)}`)
      .replace(UPDATE_SECOND, '8.0.$1')
      .replace(WINDOWS_INSTALLER, '$1.0.$2')
      .replace(/^(\d+)\+\d+/, '$1.0.0')
      .replace(BUILD, '$1'),
  // Java's second number is always 0. Zulu's 17.46.19 and HotSpot's 25.292 count something else.
  typed: (version) => (/^(?!1\.[0-4]\b)\d+\.[1-9]/.test(version) ? null : version),
  example: '17.0.9 or 8u392',
};
