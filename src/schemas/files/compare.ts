import fs from 'node:fs';
import path from 'node:path';
import picomatch from 'picomatch';
import type { Change, Compatibility } from '../../model/change.js';
import type { Project } from '../../model/project.js';
import { judge } from '../../rules/judge.js';
import type { Clock } from '../../rules/notice.js';
import { applyPolicy, sortChanges } from '../../rules/policy.js';
import { InputError } from '../../support/error.js';
import { decodeText } from '../../support/text.js';
import type { Tree } from '../../support/tree.js';
import type { SchemaDifference } from '../common/contract.js';
import { describe } from './describe.js';
import type { ContractEntry } from './entry.js';
import { findContracts, type ListedFile } from './find.js';
import { assignIds, pairReadings, toProject } from './pair.js';
import { formatOf, readSide, type Documents, type ReadContract } from './read.js';
import { termChanges, versionChange } from './terms.js';

interface ContractComparison {
  base: Project;
  head: Project;
  changes: Change[];
  notes: string[];
}

interface Files {
  tree: Tree;
  found: ListedFile[];
}

/** Compares the contract files of a repository at two commits. `entries` are the base's. */
export function compareContractFiles(
  input: Clock & { base: Tree; head: Tree; entries: ContractEntry[] },
): ContractComparison {
  const { base, head, unmatched } = findContracts(input.base.list(), input.head.list(), input.entries);
  const isIgnored = picomatch(input.policy.ignore.filter(Boolean), { dot: true, nonegate: true });
  const filesOf = (tree: Tree, found: ListedFile[]): Files => ({
    tree,
    found: found.filter((it) => !isIgnored(it.path)),
  });
  const result = compareSides(filesOf(input.base, base), filesOf(input.head, head), (file) => file, input);
  const notes = unmatched.map(
    ({ files }) => `The glob \`${files}\` under \`contracts\` matches no contract file.`,
  );
  return { ...result, notes: [...notes, ...result.notes] };
}

/** Compares two files as two versions of one contract, whatever they are called. */
export function diffFiles(
  oldPath: string,
  newPath: string,
  options: Clock & { compatibility?: Compatibility },
): ContractComparison {
  const [base, head] = [
    fileOnDisk(oldPath, options.compatibility),
    fileOnDisk(newPath, options.compatibility),
  ];
  return compareSides(base, head, () => 'the file', options);
}

function fileOnDisk(given: string, compatibility: Compatibility | undefined): Files {
  const file = given.split(path.sep).join('/');
  const folder = path.posix.dirname(file);
  const isFile = (name: string): boolean => fs.existsSync(name) && fs.statSync(name).isFile();
  if (!isFile(file))
    throw new InputError(
      given,
      fs.existsSync(file) ? 'it is a folder' : 'there is no such file',
      'Give the paths of two contract files.',
    );
  const tree: Tree = {
    list: () => fs.readdirSync(folder).map((name) => path.posix.join(folder, name)),
    read: (name) => (isFile(name) ? decodeText(fs.readFileSync(name)) : undefined),
  };
  return {
    tree,
    found: [{ path: path.posix.normalize(file), entries: [{ files: file, compatibility }], alone: true }],
  };
}

function compareSides(
  old: Files,
  now: Files,
  placeOf: (file: string) => string,
  settings: Clock,
): ContractComparison {
  const documents: Documents = new Map();
  const head = readSide(now.found, now.tree, documents);
  if (head.faults[0]) throw head.faults[0].fault;
  const base = readSide(old.found, old.tree, documents);
  const pairing = pairReadings(base.readings, head.readings, (reading) => placeOf(reading.source.path));
  const ids = assignIds(pairing);
  const changesOf = (contract: ReadContract, differences: SchemaDifference[]): Change[] => {
    const changes = describe(differences, contract, settings).map((difference) =>
      judge(difference, ids.get(contract) ?? '', settings),
    );
    return changes.length === 0
      ? []
      : applyPolicy(changes, settings.policy, () => [contract.name, contract.fullName]);
  };
  const unreadable = new Map(base.faults.map(({ source, fault }) => [placeOf(source.path), fault]));
  const changes = [
    ...pairing.pairs.flatMap(([before, after]) => {
      const found = changesOf(before, differencesOf(before, after));
      const breaks = found.some(({ severity }) => severity === 'breaking');
      return breaks ? [...found, ...changesOf(before, versionChange(before, after))] : found;
    }),
    ...pairing.removed.flatMap((before) => changesOf(before, [removal(before, head.tree)])),
    ...pairing.added.flatMap((after) =>
      changesOf(after, [arrival(after, unreadable.get(placeOf(after.source.path)))]),
    ),
  ];
  const fixed = new Set(pairing.added.map((reading) => placeOf(reading.source.path)));
  return {
    base: toProject(base.readings, ids),
    head: toProject(head.readings, ids),
    changes: sortChanges(changes),
    notes: [...unreadable]
      .filter(([file]) => !fixed.has(file))
      .map(([, fault]) => `On the base, ${fault.file} is not compared: ${fault.problem}.`),
  };
}

function differencesOf(before: ReadContract, after: ReadContract): SchemaDifference[] {
  if (before.digest !== undefined && before.digest === after.digest) return [];
  return [...formatOf(before.format).compare(before, after), ...termChanges(before, after)];
}

function removal(before: ReadContract, head: Tree): SchemaDifference {
  const isAllowed = formatOf(before.format).allowsRemoval?.(before, head) === true;
  return {
    rule: isAllowed ? 'model-retired' : 'model-removed',
    says: 'is removed',
    at: before.at,
    gone: true,
  };
}

function arrival({ at }: ReadContract, faultOnBase: InputError | undefined): SchemaDifference {
  if (!faultOnBase) return { rule: 'model-added', says: 'is added', at };
  const where = `${faultOnBase.file}${faultOnBase.line === undefined ? '' : `:${faultOnBase.line}`}`;
  return {
    rule: 'contract-unreadable',
    says: `is not compared, because it is invalid on the base (${where}: ${faultOnBase.problem})`,
    at,
  };
}
