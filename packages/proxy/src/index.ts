export { proxiedFetch } from './fetch.ts';
