import { plainSql } from '../../sql/tokens.js';
import { asFields } from '../../support/json.js';
import { warehouseNamed } from '../../warehouses/find.js';
import { listHooks, isHarmless, mergeSettings } from '../analyzer/config.js';
import { plainJinja, withoutComments } from '../pairing/macros.js';
import type { IndexedProject } from '../pairing/projects.js';
import type { DbtNode } from '../project.js';
import { JINJA_TAG } from '../render/compiled.js';

// What cannot be resolved is compared as text, with the macros and vars that it uses.

/** The same under any comments and layout. */
export function sourceText(code: string, { project, macros }: IndexedProject): string[] {
  const { dialect } = warehouseNamed(project.warehouse);
  const tags = plainJinja(withoutComments(code).match(JINJA_TAG)?.join(' ') ?? '');
  const called = macros(tags);
  const names = [...`${tags} ${called}`.matchAll(/\bvar\('([^']+)'/g)].map(([, name = '']) => name);
  const values = [...new Set(names)]
    .sort()
    .map((name) =>
      JSON.stringify([project.vars?.[name], asFields(project.vars?.[project.name ?? ''])[name]]),
    );
  return [
    plainSql(withoutComments(code).replace(JINJA_TAG, ' ? '), dialect),
    tags.replace(/\{\{config\(.*?\)\}\}/, ''),
    called,
    ...values,
  ];
}

/** What decides a table's contents beside its query. Empty for a plain table or view. */
export function runSettings(
  { code }: DbtNode,
  side: IndexedProject,
  rename = (text: string) => text,
): unknown[] {
  const config = code?.load().config ?? {};
  const { materialized, incremental_strategy: strategy } = config;
  const keepsRows = materialized === 'incremental' || materialized === 'snapshot';
  const merging = keepsRows
    ? [
        materialized,
        strategy ?? config.strategy,
        mergeSettings(config)
          .map((text) => rename(plainJinja(text)).toLowerCase())
          .sort(),
      ]
    : [];
  return [
    ...merging,
    ...listHooks(config)
      .filter((hook) => !isHarmless(hook))
      .map((hook) => sourceText(hook, side)),
  ];
}
