export { chosenFolders, isOptionalFolder, mayBeAbsent, OSV_FOLDERS } from './ecosystems.ts';
export { feedFiles } from './folder/files.ts';
export { isGzip } from './folder/gzip.ts';
export { BadBody, readText } from './http/body.ts';
export { isMissing, remote, type Remote } from './http/remote.ts';
export { nvdApi } from './nvd/api.ts';
export { FeedSettings, nameListUrls } from './settings.ts';
