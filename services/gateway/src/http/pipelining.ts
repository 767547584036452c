import type { RequestListener, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { Budget } from '../fairness/budget.ts';

/**
 * A client may send requests without waiting for their answers. Node would start them all, and hold every answer until
 * it can be sent. Here each starts when the answer before it has left, and a connection with too many waiting is closed.
 */
export function oneAtATime(listener: RequestListener, maxWaiting: number) {
  const budget = new Budget<Duplex>(maxWaiting);
  const latest = new WeakMap<Duplex, ServerResponse>();
  const watched = new WeakSet<Duplex>();

  const start: RequestListener = (request, response) => {
    latest.set(request.socket, response);
    listener(request, response);
  };

  const queue: RequestListener = (request, response) => {
    const { socket } = request;
    if (socket.destroyed || !budget.take(socket, 1)) return void socket.destroy();
    if (!watched.has(socket)) watched.add(socket.once('close', () => budget.giveBack(socket, budget.heldBy(socket))));
    response.once('socket', () => {
      if (socket.destroyed) return;
      budget.giveBack(socket, 1);
      // Node is still handing the socket over.
      process.nextTick(start, request, response);
    });
  };

  return {
    listener: ((request, response) => (response.socket ? start : queue)(request, response)) satisfies RequestListener,
    /** Whether an error that is written now would land inside an answer, or be a second one to the same request. */
    hasAnswered: (socket: Duplex): boolean => {
      const response = latest.get(socket);
      return response !== undefined && response.headersSent && !(response.writableFinished && response.req.complete);
    },
  };
}
