export { wholeNumber } from './arguments.ts';
export { readInput, readJsonInput } from './files.ts';
export { fieldList, show, table, tableOf, wantsJson } from './output.ts';
export { dataDirOf, userPath } from './paths.ts';
export { runProgram } from './program.ts';
export { readStackFile, stackFileIn, type StackFile } from './stack-file.ts';
