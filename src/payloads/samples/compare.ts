import { NOBODY, quote, type Change, type ColumnPath, type Side } from '../../model/change.js';
import { judge } from '../../rules/judge.js';
import type { Clock } from '../../rules/notice.js';
import { applyPolicy } from '../../rules/policy.js';
import type { Difference } from '../../rules/rule.js';
import { upToAnyKey } from '../../schemas/common/contract.js';
import type { ContractVersions } from '../../schemas/files/compare.js';
import type { ContractEntry } from '../../schemas/files/entry.js';
import { sampleMatcher } from '../../schemas/files/find.js';
import { listLooseNames, onlyLetters } from '../../schemas/files/read.js';
import { addTo, cached, groupBy } from '../../support/maps.js';
import type { Tree } from '../../support/tree.js';
import { findObstacle } from '../contract/translate.js';
import { openValidator } from '../validator.js';
import { checkSampleFile, type CheckedRecord, type SampleFile } from './check-file.js';

type Input = Clock & Record<Side, Tree> & { entries: ContractEntry[]; contracts: ContractVersions[] };
type Rejections = Map<ContractVersions, CheckedRecord[]>;
type Open = typeof openValidator;

/** Holds the head's contracts to the base's samples, and the samples that the head adds to its contracts. */
export async function compareSamples(input: Input): Promise<{ changes: Change[]; notes: string[] }> {
  const found: Record<Side, Rejections> = { base: new Map(), head: new Map() };
  const notes: string[] = [];
  const open = cached(openValidator);
  const contractFiles = new Set(
    input.contracts.flatMap(({ after }) => [after.source.path, after.schemaFile]),
  );
  for (const entry of input.entries.filter(({ samples }) => samples?.length)) {
    const isSample = sampleMatcher(entry);
    const [base = [], head = []] = [input.base, input.head].map((tree) =>
      tree
        .list()
        .filter((path) => isSample(path) && !contractFiles.has(path))
        .map((path) => ({ path, text: tree.read(path) ?? '' })),
    );
    const listed = input.contracts.filter(({ before, after }) =>
      (before ?? after).source.entries.includes(entry),
    );
    const contracts = listed.filter(({ after }) => !findObstacle(after));
    const globs = (entry.samples ?? []).map(quote).join(', ');
    if (base.length + head.length === 0) notes.push(`The glob ${globs} under \`samples\` matches no file.`);
    else if (contracts.length === 0)
      notes.push(
        `The samples ${globs} are not checked: their entry has no Avro, JSON Schema or ODCS contract.`,
      );
    await checkBaseSamples(base, contracts, open, found.base);
    await checkAddedSamples(base, head, contracts, open, found.head);
  }
  const changes = (['base', 'head'] as const).flatMap((side) =>
    [...found[side]].flatMap(([contract, records]) => {
      const { name, fullName } = contract.before ?? contract.after;
      const judged = describe(records, contract, side).map((it) => judge(it, contract.id, input));
      return applyPolicy(judged, input.policy, () => [name, fullName]);
    }),
  );
  return { changes, notes };
}

/** The base's copy is checked, so that editing or deleting a sample hides nothing. */
async function checkBaseSamples(
  files: SampleFile[],
  contracts: ContractVersions[],
  open: Open,
  found: Rejections,
): Promise<void> {
  for (const file of files) {
    for (const contract of findContractsFor(file, contracts)) {
      const { before, after } = contract;
      if (!before || findObstacle(before) || (before.digest && before.digest === after.digest)) continue;
      const now = await checkSampleFile(file, await open(after));
      if (!now.some(isRefused)) continue;
      const old = await checkSampleFile(file, await open(before));
      for (const [index, record] of old.entries()) {
        // Where the head cannot read the file at all, it has one result for the whole.
        const { violations = [] } = now[index] ?? now[0] ?? {};
        if (!isRefused(record) && violations.length > 0) addTo(found, contract, { ...record, violations });
      }
    }
  }
}

/** A new record must fit one of the contracts. Otherwise it is reported for the one that it comes nearest to. */
async function checkAddedSamples(
  base: SampleFile[],
  head: SampleFile[],
  contracts: ContractVersions[],
  open: Open,
  found: Rejections,
): Promise<void> {
  const differing = (files: SampleFile[], others: SampleFile[]): SampleFile[] => {
    const texts = new Map(others.map(({ path, text }) => [path, text]));
    return files.filter(({ path, text }) => texts.get(path) !== text);
  };
  const check = async (
    file: SampleFile,
  ): Promise<{ contract: ContractVersions; record: CheckedRecord }[]> => {
    const results = [];
    for (const contract of findContractsFor(file, contracts))
      for (const record of await checkSampleFile(file, await open(contract.after)))
        results.push({ contract, record });
    return results;
  };
  const earlier = new Set<string>();
  for (const file of differing(base, head))
    for (const { record } of await check(file)) earlier.add(record.content);
  for (const file of differing(head, base)) {
    const results = await check(file);
    const readable = results.filter(({ record }) => !record.isWholeFile);
    for (const [content, candidates] of groupBy(
      readable.length > 0 ? readable : results,
      ({ record }) => record.content,
    )) {
      const [nearest] = candidates.sort((a, b) => a.record.violations.length - b.record.violations.length);
      if (nearest && isRefused(nearest.record) && !earlier.has(content))
        addTo(found, nearest.contract, nearest.record);
    }
  }
}

function isRefused({ violations }: CheckedRecord): boolean {
  return violations.length > 0;
}

/** The contracts that the sample's file is named after, or else its nearest folder. Failing that, all of them. */
function findContractsFor({ path }: SampleFile, contracts: ContractVersions[]): ContractVersions[] {
  const parts = path.replace(/\.\w+$/, '').split('/');
  for (const part of parts.reverse().map(onlyLetters)) {
    const lengths = contracts.map(({ before, after }) => {
      const names = [before ?? after, after].flatMap(listLooseNames);
      return Math.max(0, ...names.filter((name) => part.includes(name)).map((name) => name.length));
    });
    const longest = Math.max(0, ...lengths);
    if (longest > 0) return contracts.filter((_contract, index) => lengths[index] === longest);
  }
  return contracts;
}

/** One difference for each field and cause, however many records have it. */
function describe(records: CheckedRecord[], contract: ContractVersions, side: Side): Difference[] {
  const causes = records.flatMap((record) =>
    record.violations.map((violation) => ({ ...violation, record })),
  );
  return [...groupBy(causes, ({ field = '', message }) => `${field} ${message}`).values()].flatMap((same) => {
    const [first] = same;
    if (!first) return [];
    const { field, message, record } = first;
    const others = new Set(same.map((cause) => cause.record)).size - 1;
    const sample = `${quote(`${record.file}:${record.line}`)}${others === 0 ? '' : ` and ${others} more`}`;
    const cause = `${field === undefined ? 'the record' : quote(field)} ${message}`;
    const shared = { rule: 'sample-rejected' as const, field, after: message };
    const location = { file: record.file, line: record.line, side };
    if (side === 'head') {
      const advice = 'Correct the sample, or change the contract so that it allows the sample.';
      const text = `The contract refuses the new sample ${sample}: ${cause}`;
      return { ...shared, location, text, reach: NOBODY, remedy: { advice } };
    }
    return {
      ...shared,
      before: 'accepted',
      location,
      text: `The contract now refuses the sample ${sample}, which it accepted before: ${cause}`,
      columns: listColumnsReached(field, contract),
      remedy: {
        advice: 'Keep accepting such records until no producer sends them and no consumer meets them.',
      },
    };
  });
}

/** A new field has no consumers yet. If it takes the place of another, those of the old one are reached. */
function listColumnsReached(
  field: string | undefined,
  { before, after }: ContractVersions,
): ColumnPath[] | undefined {
  const named = upToAnyKey(field?.split('.') ?? []);
  if (named.length === 0) return undefined;
  const [old = [], now = []] = [before, after].map((it) => it?.columns.map(({ name }) => name));
  const removed = old.includes(named[0] ?? '') ? [] : old.filter((name) => !now.includes(name));
  return [named, ...removed.map((name) => name.split('.'))];
}
