import type { SqlPair } from '../dbt/pairing/sql-pair.js';
import { findBegunRenames } from '../fix/begun.js';
import { fixConsumers } from '../fix/consumers.js';
import { applyToFiles, writePatch, type FileChange } from '../fix/files.js';
import { keepOldNames } from '../fix/keep-old-name.js';
import { fixProject } from '../fix/project.js';
import type { World } from '../impact/graph/vertex.js';
import { isAsked, nodeIn, type Analysis, type Proposal } from '../model/analysis.js';
import { fairDate } from '../rules/notice.js';
import { unlessInvalid } from '../support/error.js';
import type { Comparison, Request } from './request.js';

/** A longer patch is left out of the report, and only the command makes it. */
const MOST_PATCH_CHARACTERS = 500_000;

/** What `fix` would do about the renames that leave somebody broken, and how their old names could stay instead. */
export function proposeFix(
  analysis: Analysis,
  { sql, world }: { sql: SqlPair; world: World },
  { projectDir }: Request,
  { workspace, head, baseRef, config, today }: Comparison,
): Proposal | undefined {
  const hasAsked = analysis.changes.some(({ consumers }) => consumers.some(isAsked));
  if (!hasAsked && !analysis.failures?.length) return undefined;
  const begun = findBegunRenames(sql);
  // The files may be of another commit than the manifest.
  const fix = begun.size > 0 ? unlessInvalid(() => fixProject(sql.head, { begun })) : undefined;
  if (!fix) return undefined;
  const edits = [...fix.edits, ...fixConsumers(world, fix.renames)];
  const { changes, left } = applyToFiles(edits, workspace.root, head);
  const edited = new Set<string | undefined>(changes.map(({ file }) => file));
  const hasOtherConsumers = (id: string): boolean =>
    analysis.changes.some(
      ({ dataset, consumers }) =>
        dataset === id &&
        consumers.some((it) => isAsked(it) && !it.untilFixed && !edited.has(nodeIn(analysis, it.id).file)),
    );
  const kept = [...begun].flatMap(([id, renames]) => {
    const node = sql.head.project.nodes.get(id);
    const isWanted = node && sql.isEdited(node) && (left.length > 0 || hasOtherConsumers(id));
    return isWanted ? keepOldNames(node, renames, fairDate({ today, policy: config }), sql.head) : [];
  });
  const options = [
    ...(baseRef ? ['--base-ref', baseRef] : []),
    ...(projectDir ? ['--project-dir', projectDir] : []),
  ];
  const proposal = {
    command: ['contract-gate', 'fix', ...options.map(quoteForShell)].join(' '),
    files: changes.length,
    byHand: left.length,
    patch: writeShortPatch(changes),
    keepOldNames: writeShortPatch(applyToFiles(kept, workspace.root, head).changes),
  };
  return proposal.files > 0 || proposal.keepOldNames ? proposal : undefined;
}

function writeShortPatch(changes: FileChange[]): string | undefined {
  const patch = writePatch(changes);
  return patch && patch.length <= MOST_PATCH_CHARACTERS ? patch : undefined;
}

export function quoteForShell(word: string): string {
  return /^[\w./=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
