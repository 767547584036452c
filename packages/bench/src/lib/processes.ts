import { readFileSync } from 'node:fs';

const TICK_MS = 10;

function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return ''; // The process has just ended.
  }
}

/** CPU time of a process and its children, living or not. Linux only. */
export function cpuMs(pid: number): number {
  const ticks = readProc(`${pid}/stat`)
    .replace(/^.*\) /, '')
    .split(' ')
    .slice(11, 15);
  const children = readProc(`${pid}/task/${pid}/children`).split(' ').filter(Boolean);
  return (
    ticks.reduce((sum, count) => sum + Number(count) * TICK_MS, 0) +
    children.reduce((sum, child) => sum + cpuMs(Number(child)), 0)
  );
}

/** `VmRSS` is the resident size now, and `VmHWM` its peak. */
export const residentMb = (pid: number | undefined, field: 'VmRSS' | 'VmHWM') =>
  Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readProc(`${pid}/status`))?.[1]) / 1024;
