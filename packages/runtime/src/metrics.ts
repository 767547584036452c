import { Counter, Gauge, Histogram, register } from 'prom-client';

const SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10];

export const counter = <Label extends string>(name: string, help: string, ...labelNames: Label[]) =>
  new Counter({ name, help, labelNames });

export const histogram = <Label extends string>(name: string, help: string, ...labelNames: Label[]) =>
  new Histogram({ name, help, labelNames, buckets: SECONDS });

type Reading = number | [labels: Record<string, string>, value: number][];

/** A value that is read at each scrape. One that cannot be read is NaN or absent, never old, and spoils no other. */
export function gauge(name: string, help: string, labelNames: string[], read: () => Reading | Promise<Reading>): void {
  register.removeSingleMetric(name);
  new Gauge({
    name,
    help,
    labelNames,
    async collect() {
      const reading = await Promise.resolve()
        .then(read)
        .catch((): Reading => (labelNames.length > 0 ? [] : NaN));
      this.reset();
      if (typeof reading === 'number') this.set(reading);
      else for (const [labels, value] of reading) this.set(labels, value);
    },
  });
}
