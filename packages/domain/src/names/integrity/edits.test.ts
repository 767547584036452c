import { expect, test } from 'vitest';
import { editOf } from './edits.ts';

test.each([
  ['widegt', 'widget', 'swap'],
  ['wdget', 'widget', 'omission'],
  ['widge', 'widget', 'truncation'],
  ['idget', 'widget', 'lostInitial'],
  ['xwidget', 'widget', 'newInitial'],
  ['midget', 'widget', 'newInitial'],
  ['qidget', 'widget', 'initialSlip'],
  ['gidget', 'widget', 'initialSlip'],
  ['widgets', 'widget', 'plural'],
  ['widget-kit', 'widgets-kit', 'plural'],
  ['widgetx', 'widget', 'extension'],
  ['widsget', 'widget', 'insertion'],
  ['wedget', 'widget', 'vowel'],
  ['widwet', 'widget', 'bitFlip'],
  ['widhet', 'widget', 'slip'],
  ['widmet', 'widget', 'substitution'],
  ['widget2', 'widget', 'numbering'],
  ['widget3-kit', 'widget-kit', 'numbering'],
  ['widget3-kit', 'widget2-kit', 'numbering'],
  ['s4widget', 's3widget', 'slip'],
  ['widget33', 'widget3', 'repeat'],
  ['wiidgett', 'widget', 'repeat'],
  ['weedgit', 'widget', 'soundAlike'],
  ['grafik', 'graphic', 'soundAlike'],
  ['keet', 'kit', null],
  ['wooodgeeet', 'widget', null],
  ['widget', 'widget', null],
])('%s from %s is %s', (name, target, technique) => {
  expect(editOf(name, target)).toBe(technique);
});
