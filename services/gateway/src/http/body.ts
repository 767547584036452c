import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Share } from '../fairness/share.ts';
import { Allowance, type Speed } from './allowance.ts';
import { Refusal, type Call } from './reply.ts';

const tooSlow = ({ stallMs, minBytesPerSecond }: Speed) =>
  new Refusal(
    408,
    `The body stopped for ${stallMs / 1000} seconds, or came slower than ${minBytesPerSecond} bytes a second. Nothing was billed.`,
    { Connection: 'close' },
  );

/** Makes a request's `readBody`. The bytes count against the caller's share, from the moment that they are declared. */
export const bodyReader =
  (request: IncomingMessage, response: ServerResponse, share: Share, speed: Speed): Call['readBody'] =>
  (maxBytes, capName) =>
    new Promise((resolve, reject) => {
      const tooLarge = () => new Refusal(413, `The body is larger than the limit of ${capName}.`);
      const cutOff = () => new Refusal(400, 'The body was cut off.');
      let counted = Number(request.headers['content-length'] ?? 0);
      if (counted > maxBytes) throw tooLarge();
      if (request.destroyed) throw cutOff();
      share.take('bytes', counted);
      if (request.headers.expect && request.httpVersion === '1.1') response.writeContinue();

      const allowance = new Allowance(speed);
      const chunks: Buffer[] = [];
      let [size, lastMs] = [0, performance.now()];
      const wait = () => setTimeout(() => fail(tooSlow(speed)), allowance.leftMs);
      let timer = wait();

      function keep(chunk: Buffer): void {
        if ((size += chunk.length) > maxBytes) return fail(tooLarge());
        try {
          if (size > counted) share.take('bytes', size - counted);
        } catch (error) {
          return fail(error as Error);
        }
        counted = Math.max(counted, size);
        chunks.push(chunk);
        allowance.moved(chunk.length, performance.now() - lastMs);
        lastMs = performance.now();
        clearTimeout(timer);
        timer = wait();
      }

      /** The rest is still read, and dropped, so that the client gets the refusal and not a reset. */
      function fail(error: Error): void {
        clearTimeout(timer);
        request.off('data', keep);
        chunks.length = 0;
        reject(error);
      }

      request.on('data', keep).once('error', () => fail(cutOff()));
      request.once('end', () => {
        clearTimeout(timer);
        resolve(Buffer.concat(chunks.splice(0)));
      });
    });
