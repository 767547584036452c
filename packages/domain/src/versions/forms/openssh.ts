import type { VersionForm } from './form.ts';

/** A server greets with the protocol's version before its own: `SSH-2.0-OpenSSH_9.6p1`. */
export const openssh: VersionForm = {
  printed: /openssh_(?:for_windows_)?(\d.*)/,
  foreign: /^ssh-[\d.]+-(?!openssh)/,
};
