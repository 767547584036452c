import { expect, test } from 'vitest';
import { developmentByGem } from './gemfile.ts';

test.each([
  ['gem "a"', false],
  ['gem "a" # group: :test', false],
  ['group :development, :test do\n  gem "a", require: false\nend', true],
  ['group("test", optional: true) do # end\n  gem("a")\nend', true],
  ['group :test do\n  gem "b"\nend\ngem "a"', false],
  ['group :test do\n  platforms :mri do\n    gem "b"\n  end\n  if ENV["X"]\n  end\n  gem "a"\nend', true],
  ['group :test, :production do\n  gem "a"\nend', false],
  ['group :test, :staging do\n  gem "a"\nend', undefined],
  ['group :test, *more do\n  gem "a"\nend', undefined],
  ['group :test do\n  gem "a", group: :production\nend', false],
  ['group :test do\n  gem "a", **options\nend', undefined],
  ['gem "a", group: :test', true],
  ["gem 'a', '~> 1',\n  :groups => [:development, 'test'], require: false", true],
  ['gem "a", groups: %i[development test]', true],
  ['gem "a", groups: [:test] + more', undefined],
  ['gem "a", group: ci ? :test : :default', undefined],
  ['gem "a", group: :test\ngem "a"', false],
  ['gem "a", group: :assets\ngem "a", group: :test', undefined],
  ['gem "a", group: :test\neval_gemfile "more"', undefined],
  ['gem "a", group: :test\nnames.each { |name| gem name }', undefined],
  ['group :test do\n  gem "b"; end\ngem "a"', undefined],
  ['=begin\ngroup :test do\n=end\ngem "a"\n=begin\nend\n=end', undefined],
])('in %j, development is %s', (gemfile, development) => expect(developmentByGem(gemfile).get('a')).toBe(development));
