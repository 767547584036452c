/**
 * The registries that the API names, by id, with the title that people know each by. Their rules are in the domain's
 * table of ecosystems, which does not compile until it has an entry for each.
 */
export const ECOSYSTEM_TITLES = { npm: 'npm', pypi: 'PyPI' };
