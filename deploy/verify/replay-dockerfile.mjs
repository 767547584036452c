// Carries out the Dockerfile's instructions with a folder for each stage, and this machine in place of the base image.
// Describes the last stage in image.json. It knows only the syntax that the Dockerfile uses, and fails on any other.
import { execFileSync } from 'node:child_process';
import { chownSync, cpSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';

const [work] = process.argv.slice(2);
const repository = join(import.meta.dirname, '../..');
process.umask(0o022);

const linesOf = (file) =>
  readFileSync(join(repository, file), 'utf8')
    .replaceAll('\\\n', '')
    .split('\n')
    .filter((line) => line && !line.startsWith('#'));

const rules = linesOf('deploy/Dockerfile.dockerignore').map((line) => {
  const glob = line.replace(/^!/, '').replaceAll('.', '\\.');
  const pattern = glob.replace(/\*\*\/|\*/g, (stars) => (stars === '*' ? '[^/]*' : '(.*/)?'));
  return { keep: line.startsWith('!'), line, pattern: new RegExp(`^${pattern}(/|$)`) };
});

function inContext(file) {
  const path = relative(repository, file);
  if (path === '' || rules.some(({ line }) => line.startsWith(`!${path}/`))) return true;
  return rules.findLast(({ pattern }) => pattern.test(path))?.keep ?? true;
}

const context = join(work, 'context');
cpSync(repository, context, { recursive: true, filter: inContext });

const stages = {};
let stage;

const instructions = {
  FROM(text) {
    const name = text.split(' AS ')[1] ?? 'image';
    stage = stages[name] = { root: join(work, name), workdir: '/', env: {} };
  },
  WORKDIR(path) {
    stage.workdir = path;
    stage.cwd = join(stage.root, path);
    mkdirSync(stage.cwd, { recursive: true });
  },
  ENV(text) {
    const [name, value] = text.split('=');
    stage.env[name] = value.replace(stage.workdir, stage.cwd).replace('$PATH', process.env.PATH);
  },
  COPY(text) {
    const words = text.split(' ');
    const flags = words.filter((word) => word.startsWith('--')).map((flag) => flag.slice(2).split('='));
    const { from, chown, ...unknown } = Object.fromEntries(flags);
    if (Object.keys(unknown).length > 0) throw new Error(`Cannot replay COPY ${text}`);
    const target = words.at(-1);
    for (const path of words.slice(flags.length, -1)) {
      const source = join(from ? stages[from].root : context, path);
      const intoFolder = target.endsWith('/') && statSync(source).isFile();
      const copy = join(stage.root, resolve(stage.workdir, target), intoFolder ? basename(path) : '');
      cpSync(source, copy, { recursive: true, verbatimSymlinks: true });
      if (chown && process.getuid() === 0) chownSync(copy, ...chown.split(':').map(Number));
    }
  },
  RUN(command) {
    execFileSync('sh', ['-c', command], { cwd: stage.cwd, env: { ...process.env, ...stage.env }, stdio: 'inherit' });
  },
  USER(text) {
    [stage.uid, stage.gid] = text.split(':').map(Number);
  },
  EXPOSE() {},
  CMD() {},
};

for (const line of linesOf('deploy/Dockerfile')) {
  console.log(line);
  const [, name, text] = /^(\S+) (.*)$/.exec(line);
  if (!instructions[name]) throw new Error(`Cannot replay ${name}`);
  instructions[name](text);
}
writeFileSync(join(work, 'image.json'), JSON.stringify(stage));
