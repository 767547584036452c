// The table of version forms. A product names its own in names/product-table.ts.
export { dated } from './dated.ts';
export { esxi } from './esxi.ts';
export { exchange } from './exchange.ts';
export { java } from './java.ts';
export { jetty } from './jetty.ts';
export { kafka } from './kafka.ts';
export { kerberos } from './kerberos.ts';
export { mariadb, mysql } from './mysql.ts';
export { openssh } from './openssh.ts';
export { oracleDb } from './oracle-db.ts';
export { perl } from './perl.ts';
export { sqlServer } from './sql-server.ts';
export { squid } from './squid.ts';
export { vim } from './vim.ts';
