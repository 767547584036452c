// The baseline of a single check: Node's own server, answering every request with constant JSON.
import { createServer } from 'node:http';

const BODY = JSON.stringify({ supported: true, product: 'log4j', version: '2.14.1', risk_state: 'critical' });
const HEADERS = { 'Content-Type': 'application/json', 'Content-Length': BODY.length };

const server = createServer((_request, response) => void response.writeHead(200, HEADERS).end(BODY));
server.listen(0, '127.0.0.1', () => process.send?.(server.address()));
process.on('disconnect', () => process.exit());
