export { baselineOf, BaselineReport, type Baseline } from './baseline.ts';
export { isAbout, isInForce } from './exceptions.ts';
export { byRank, judge, judgementOf, rankOf, type JudgedFinding, type Judgement } from './judge.ts';
export { canonical, compareVersions, type Checked } from './package.ts';
export { API_POLICY, Policy, policyJsonSchema, type Exception } from './policy.ts';
export { describeRule, isAtLeast } from './rules.ts';
export { vexSchemaFor } from './vex/index.ts';
export { statementFor } from './vex/match.ts';
export type { Statement } from './vex/statement.ts';
