import { expect, test } from 'vitest';
import { ECOSYSTEMS } from '../../ecosystems/index.ts';
import { Families } from './families.ts';
import { Lexicon } from './lexicon.ts';
import { resemblanceIn } from './resemblance.ts';
import { spell } from './spelling.ts';

/** The target keeps one rank, so that only the name or the rest of the list makes a difference. */
function logOdds(name: string, target: string, others = '', ecosystem: 'npm' | 'pypi' = 'npm') {
  const popular = new Set([target, ...others.split(' ').filter(Boolean)]);
  const resemblance = resemblanceIn(ECOSYSTEMS[ecosystem].nameRules!, new Lexicon(popular), new Families(popular));
  return resemblance(spell(name), spell(target), 1000);
}

test.each([
  ['npm', 'widegt', 'widget', 'widget-loader widget-theme', 'the target has add-ons'],
  ['npm', 'widegt', 'widget', '@widget/core @widget/theme', 'the target has a scope of its own'],
  ['npm', 'widegt', 'widget', '@types/widget', 'the target has popular types'],
  ['pypi', 'widegt', 'widget', 'types-widget', 'the target has popular stubs'],
  ['npm', 'mgmt-disks', '@acme/mgmt-disks', '@acme/queue @acme/vault', 'the dropped scope is large'],
] as const)('%s %s is nearer to %s beside %s: %s', (ecosystem, name, target, others) => {
  expect(logOdds(name, target, others, ecosystem)).toBeGreaterThan(logOdds(name, target, '', ecosystem) + 0.1);
});

test.each([
  ['fast-lint', 'fast-list', 'css-lint', 'the new word is a known one'],
  ['devbug', 'debug', 'a-dev b-dev a-bug b-bug', 'the new word is two known ones'],
  ['shade-js', 'shade', 'css-shade ansi-shade hex-shade', 'the target is a common word'],
  ['acme-parser', '@acme/parser', 'acme-cli acme-loader', 'the project also publishes without its scope'],
  ['wdget-plugin', 'widget-plugin', 'a-plugin b-plugin c-plugin', 'the rest of the name is a stock word'],
])('%s is further from %s beside %s: %s', (name, target, others) => {
  expect(logOdds(name, target, others)).toBeLessThan(logOdds(name, target, 'a-one b-two c-six') - 0.1);
});

test('a dropped scope counts for more when the name is one of a series', () => {
  const beside = (others: string) => logOdds('mgmt-disks', '@acme/mgmt-disks', others);
  expect(beside('@acme/mgmt-queue @acme/mgmt-vault')).toBeGreaterThan(beside('@acme/queue @acme/vault'));
});

test('an edit counts for more when it leaves a word that is hard to say', () => {
  const others = 'banner manner planner scanner spanner';
  expect(logOdds('tanqer', 'tanker', others)).toBeGreaterThan(logOdds('tanper', 'tanker', `${others} paper upper`));
});

test.each([
  ['widget-latest', 'widget-cli', 'widget', 'an edition, than a companion'],
  ['widget-v18', 'widget-theme', 'widget', 'a version, than any other word'],
  ['node-widget', 'nodewidget', 'widget', 'an affix set apart, than one glued on'],
  ['widgetkit', 'widget_kit', 'widget-kit', 'a separator dropped, than one changed'],
  ['widget-kti', 'widgetkti', 'widget-kit', 'one edit, than the same with a separator dropped'],
])('%s is nearer than %s to %s: %s', (nearer, further, target) => {
  expect(logOdds(further, target)).toBeGreaterThan(-Infinity);
  expect(logOdds(nearer, target)).toBeGreaterThan(logOdds(further, target));
});
