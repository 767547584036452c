import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';

const BAD_SETTINGS_EXIT = 78;
const QUICK_DEATH_MS = 3000;
const MAX_QUICK_DEATHS = 8;
const STOP_TIMEOUT_MS = 15_000;
const MAX_LOG_BYTES = 256 * 1024 * 1024;

export interface Launch extends Pick<SpawnOptions, 'env' | 'uid' | 'gid' | 'cwd'> {
  command: string;
  args: string[];
  /** Passed as file descriptors 3 and up. */
  fds?: number[];
  stopSignal?: NodeJS.Signals;
}

interface Child {
  launch: Launch;
  process?: ChildProcess;
  quickDeaths: number;
  restart?: NodeJS.Timeout;
}

/** Runs child processes, each with a log file, and starts one that dies again. */
export class Supervisor {
  private readonly children = new Map<string, Child>();
  /** Outlives this process if it is killed outright, and then ends the children, so that none is left behind. */
  private readonly reaper = spawn(
    '/bin/sh',
    ['-c', 'while read -r line; do pids=$line; done; [ -z "$pids" ] || kill -INT $pids'],
    {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    },
  );
  private readonly trimming = setInterval(() => this.trimLogs(), 30_000).unref();
  /** Set when a child cannot be kept running. */
  failure: Error | undefined;
  onChange = () => {};

  constructor(
    private readonly logDir: string,
    private readonly say: (line: string) => void,
  ) {
    mkdirSync(logDir, { recursive: true });
    this.reaper.stdin.on('error', () => {});
  }

  logOf = (name: string) => join(this.logDir, `${name}.log`);

  get pids(): Record<string, number> {
    return Object.fromEntries(
      [...this.children].flatMap(([name, { process }]) => (process?.pid ? [[name, process.pid]] : [])),
    );
  }

  start(name: string, launch: Launch): void {
    const child = this.children.get(name) ?? { launch, quickDeaths: 0 };
    this.children.set(name, child);
    const { command, args, fds = [], stopSignal, ...options } = launch;
    const log = openSync(this.logOf(name), 'a', 0o600);
    // In its own process group, a child does not get the terminal's Ctrl-C, so the stack can stop in order.
    const process = (child.process = spawn(command, args, {
      ...options,
      detached: true,
      stdio: ['ignore', log, log, ...fds],
    }));
    closeSync(log);
    const startedMs = Date.now();
    this.changed();

    process.once('error', (cause) => (this.failure = new Error(`${name} could not be started`, { cause })));
    process.once('exit', (code, signal) => {
      child.process = undefined;
      if (this.children.get(name) !== child) return;
      child.quickDeaths = code && Date.now() - startedMs < QUICK_DEATH_MS ? child.quickDeaths + 1 : 0;
      if (code === BAD_SETTINGS_EXIT || child.quickDeaths === MAX_QUICK_DEATHS) {
        const tail = readFileSync(this.logOf(name), 'utf8')
          .slice(-2000)
          .trim()
          .split('\n')
          .slice(code === BAD_SETTINGS_EXIT ? -1 : -3);
        this.failure = new Error(`${name} does not start. The end of ${this.logOf(name)}: ${tail.join(' ')}`);
      }
      this.say(`${name} stopped (${signal ?? `exit code ${code}`}) and is started again.`);
      child.restart = setTimeout(() => this.start(name, launch), Math.min(100 * 2 ** child.quickDeaths, 2000));
    });
  }

  /** Stops a child for good, and returns how to start it again. */
  async stop(name: string): Promise<Launch | undefined> {
    const child = this.children.get(name);
    this.children.delete(name);
    clearTimeout(child?.restart);
    const { process } = child ?? {};
    if (process?.pid) {
      const exited = once(process, 'exit');
      const force = setTimeout(() => process.kill('SIGKILL'), STOP_TIMEOUT_MS);
      process.kill(child?.launch.stopSignal ?? 'SIGTERM');
      process.kill('SIGCONT');
      await exited.finally(() => clearTimeout(force));
    }
    this.changed();
    return child?.launch;
  }

  /** Stops the children whose names match each pattern in turn, then the rest. */
  async close(...order: RegExp[]): Promise<void> {
    for (const pattern of [...order, /./]) {
      await Promise.all([...this.children.keys()].filter((name) => pattern.test(name)).map((name) => this.stop(name)));
    }
    clearInterval(this.trimming);
    this.reaper.stdin.end();
    if (this.reaper.exitCode === null && this.reaper.signalCode === null) await once(this.reaper, 'exit');
  }

  private changed(): void {
    this.reaper.stdin.write(`${Object.values(this.pids).join(' ')}\n`);
    this.onChange();
  }

  private trimLogs(): void {
    for (const path of [...this.children.keys()].map(this.logOf)) {
      if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES) truncateSync(path);
    }
  }
}
