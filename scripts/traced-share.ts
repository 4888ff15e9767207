/**
 * Prints the share of a manifest's models whose columns can be traced, and why the rest cannot.
 *
 *   npm run traced-share -- [--project-file dbt_project.yml] MANIFEST...
 *
 * A model is traced if, for each of its parents, no declared column and no made-up one leaves it `possible`.
 * The time is that of reading a model and following one column from each parent.
 */
import fs from 'node:fs';
import { parseArgs } from 'node:util';
import { ModelAnalyzer } from '../src/dbt/analyzer/analyzer.js';
import { readManifest } from '../src/dbt/manifest/manifest.js';
import { readProjectFile } from '../src/dbt/manifest/project-file.js';
import type { DbtNode, DbtProject } from '../src/dbt/project.js';
import { modelEffect } from '../src/impact/model-effect.js';
import { openSqlParser } from '../src/sql/parser/open.js';
import { withCleanUp } from '../src/support/clean-up.js';
import { groupBy } from '../src/support/maps.js';
import { decodeText } from '../src/support/text.js';

interface Result {
  id: string;
  isCompiled: boolean;
  reason?: string;
  ms: number;
}

const { values, positionals } = parseArgs({
  options: { 'project-file': { type: 'string' } },
  allowPositionals: true,
});
const projectFile = values['project-file'];
const vars = projectFile
  ? readProjectFile(decodeText(fs.readFileSync(projectFile)), projectFile).vars
  : undefined;
const parser = openSqlParser();
parser.parse('select 1', 'generic');

const results: Result[] = [];
for (const path of positionals) {
  const measured = await withCleanUp(async (onEnd) =>
    measure({ ...(await readManifest({ path, label: path }, onEnd)), vars }),
  );
  console.log(`${path}: ${summary(measured)}`);
  results.push(...measured);
}
console.log(`With compiled code: ${summary(results.filter(({ isCompiled }) => isCompiled))}`);
console.log(`Without: ${summary(results.filter(({ isCompiled }) => !isCompiled))}`);
const reasons = groupBy(results, ({ reason }) =>
  reason?.replace(/(?<=depends on )`.*`|(?<=the var )\S+/, '…'),
);
for (const [reason, models] of [...reasons].sort(([, a], [, b]) => b.length - a.length)) {
  console.log(
    `${String(models.length).padStart(5)}  ${reason} (${models
      .slice(0, 3)
      .map(({ id }) => id)
      .join(', ')})`,
  );
}

function measure(project: DbtProject): Result[] {
  const analyzer = new ModelAnalyzer(project, parser);
  // No change can reach a model with no parent.
  const models = [...project.nodes.values()].filter(
    ({ kind, parents }) => kind === 'model' && parents.length > 0,
  );
  return models.map((model) => {
    const isCompiled = model.code?.load().compiled !== undefined;
    const start = process.cpuUsage();
    const first = doubtAbout(model, analyzer, () => ['a_made_up_column']);
    const { user, system } = process.cpuUsage(start);
    const reason = first ?? doubtAbout(model, analyzer, declaredBy);
    return { id: model.id, isCompiled, reason, ms: (user + system) / 1000 };
  });
}

function declaredBy(parent: DbtNode): string[] {
  return parent.dataset?.columns.map(({ name }) => name) ?? [];
}

function doubtAbout(
  model: DbtNode,
  analyzer: ModelAnalyzer,
  columnsOf: typeof declaredBy,
): string | undefined {
  for (const parent of model.parents.flatMap((id) => analyzer.project.nodes.get(id) ?? [])) {
    for (const name of columnsOf(parent)) {
      const { doubt } = modelEffect(analyzer, model, parent, { kind: 'column', column: name.split('.') });
      if (doubt) return doubt.reason;
    }
  }
  return undefined;
}

function summary(models: Result[]): string {
  if (models.length === 0) return 'no such model has a parent';
  const traced = models.filter(({ reason }) => reason === undefined).length;
  const ms = models.reduce((sum, model) => sum + model.ms, 0) / models.length;
  const share = ((100 * traced) / models.length).toFixed(1);
  return `${traced} of ${models.length} models with a parent are traced (${share}%), in ${ms.toFixed(1)} ms of CPU a model`;
}
