import { parseConfig } from '../../src/config/config.js';
import { noteOnlyWarned } from '../../src/engine/checked.js';
import { compareSides } from '../../src/engine/compare.js';
import { summarize } from '../../src/engine/summarize.js';
import { unansweredReport } from '../../src/engine/unanswered.js';
import { findNamedColumns } from '../../src/impact/named-columns.js';
import { traceChanges } from '../../src/impact/trace.js';
import { isAsked } from '../../src/model/analysis.js';
import { parseCodeowners } from '../../src/owners/codeowners.js';
import { renderMarkdown } from '../../src/report/markdown/render.js';
import { TODAY } from './contracts.js';
import { project, worldOf } from './lineage.js';

type Raw = Record<string, any>;

interface Options {
  config?: object;
  /** Names of the nodes that the head lacks. */
  without?: string[];
  /** More of each side's project, such as its macros or vars. */
  base?: object;
  head?: object;
}

/** Judges a pull request that replaces or adds `edits`, from the rules to the comment. */
export function edit(nodes: Raw[], edits: Raw[], { config: written, without = [], ...more }: Options = {}) {
  const gone = new Set([...without, ...edits.map(({ name }) => name)]);
  const side = (raws: Raw[], extra?: object) => ({
    ...project(raws.map((raw) => ({ original_file_path: `models/${raw.name}.sql`, ...raw }))),
    ...extra,
  });
  const base = side(nodes, more.base);
  const head = side([...nodes.filter(({ name, source_name }) => source_name || !gone.has(name)), ...edits], {
    ...more.base,
    ...more.head,
  });
  const config = parseConfig(JSON.stringify({ ...written }), 'config');
  const world = worldOf({ base: [base], head: [head] });
  const sides: any = { dbt: { base, head, isBaseExact: true }, models: world.models, outside: [], notes: [] };
  const { listChanges, listed, failures, checked } = compareSides(sides, undefined, {
    config,
    today: TODAY,
  } as any);
  const { changes } = listChanges(listed.length > 0 ? findNamedColumns(world) : undefined);
  const traced = traceChanges(changes, world, config.stopAtContracts, failures);
  const analysis = {
    ...summarize(traced, [], [base, head], noteOnlyWarned(traced, config), failures),
    checked,
  };
  const report = unansweredReport(analysis, {
    config,
    codeowners: parseCodeowners('', 'CODEOWNERS'),
    notes: [],
  } as any);
  const readName = (id: string) => analysis.nodes[id]!.name;
  return {
    analysis,
    report,
    parsed: world.models.parsed,
    /** Each change but additions, as "severity rule dataset.field: those who are asked". */
    lines: analysis.changes
      .filter(({ rule }) => !rule.endsWith('-added'))
      .map(({ severity, rule, dataset, field, consumers }) => {
        const asked = consumers.filter(isAsked).map(({ id }) => readName(id));
        const subject = [readName(dataset), field].filter(Boolean).join('.');
        return `${severity} ${rule} ${subject}${asked.length > 0 ? `: ${asked.sort().join(', ')}` : ''}`;
      }),
    comment: renderMarkdown(report, { linkTo: ({ file }) => `http://127.0.0.1/${file}` }),
  };
}
