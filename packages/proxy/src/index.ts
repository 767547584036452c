export { proxiedFetch } from './fetch.ts';
export { quickFetch } from './quick-fetch.ts';
