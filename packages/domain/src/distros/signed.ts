// Debian and Ubuntu sign kernels and boot loaders in source packages of their own, which have no advisories.
import type { Built } from './purl.ts';

export const isSignedCopy = (name: string) => /-signed(-|$)/.test(name);

/** `linux-signed-amd64`, `linux-signed-6.1-arm64` and `linux-signed-aws` sign `linux`, `linux-6.1` and `linux-aws`. */
const SIGNED_KERNEL = /^linux-signed(-.+?)??(-(?:amd64|arm64|i386))?$/;

/** The kernel that a source package signs. Only a package built from that source carries the kernel's version. */
export function kernelBehind(source: Built, binary: Built): Built | undefined {
  const match = source.name === binary.name ? null : SIGNED_KERNEL.exec(source.name);
  return match ? { name: `linux${match[1] ?? ''}`, version: binary.version } : undefined;
}
