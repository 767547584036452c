// A made-up Linux kernel with as many findings as are asked for, since its answers are the largest.
import { cpe, nvdCve } from './fixtures.ts';

const TEXT = 'A use-after-free in a driver lets a local user crash the system or gain privileges, by a crafted call. ';

export const kernelCves = (count: number) =>
  Array.from({ length: count }, (_, at) =>
    nvdCve(
      `CVE-2023-${10_000 + at}`,
      [cpe('linux:linux_kernel', { from: `4.${at % 10}`, fixed: `5.10.${50 + (at % 900)}` })],
      {
        text: TEXT.repeat(2),
        references: [1, 2, 3].map((link) => ({
          url: `https://advisories.example/kernel/commit/${at}/${'0f'.repeat(20)}${link}`,
        })),
      },
    ),
  );

/** Batch items for kernels that those affect. Their versions repeat after 250. */
export const kernels = (count: number) =>
  Array.from({ length: count }, (_, at) => ({ product: 'linux_kernel', version: `5.10.${at % 250}` }));
