// The baseline of a single check: an Express route that returns constant JSON.
import express from 'express';

const server = express()
  .get(
    '/v1/check',
    (_request, response) =>
      void response.json({ supported: true, product: 'log4j', version: '2.14.1', risk_state: 'critical' }),
  )
  .listen(0, '127.0.0.1', () => process.send?.(server.address()));
process.on('disconnect', () => process.exit());
