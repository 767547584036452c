// This has no imports, so that the portal's page can take it without the readers.

/** Folders that hold only installed dependencies or a tool's own state. */
export const INSTALLED = [
  ...['node_modules', 'bower_components', 'jspm_packages', '.yarn', '.pnpm-store', '.npm'],
  ...['site-packages', 'dist-packages', '__pypackages__', '.tox', '.nox', '.eggs'],
  ...['.git', '.hg', '.svn', '.gradle', '.m2', '.nuget', '.terraform', '.assay'],
];
