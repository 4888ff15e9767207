import { items } from '../dbt/declarations.js';
import { findNamedParent } from '../dbt/failures/named-columns.js';
import type { DbtNode, DbtQuery, Fixture } from '../dbt/project.js';
import type { Edit, Rename, SpanEdit } from '../model/edit.js';
import { findMentions, mentions } from '../model/names.js';
import { cached } from '../support/maps.js';
import type { RenameContext } from './context.js';
import { renameHeading } from './entries.js';
import type { YamlEditor } from './yaml.js';

/** The fixtures of unit tests, where they give or expect rows of a renamed table. */
export function fixFixtures(tests: DbtQuery[], context: RenameContext, yaml: YamlEditor): Edit[] {
  const { old, renames } = context;
  const { declared } = yaml;
  const listFixtures = cached((test: DbtQuery): { fixture: Fixture; table?: DbtNode }[] => {
    const model = old.project.nodes.get(test.parents[0] ?? '');
    return (test.unit && model ? [...test.unit.given, test.unit.expect] : []).map((fixture) => {
      const { input = 'this' } = fixture;
      return {
        fixture,
        table: input.trim() === 'this' ? model : model && findNamedParent(input, model, old),
      };
    });
  });
  const isSharedFile = ({ file }: Fixture, rename: Rename): boolean =>
    (old.project.queries?.all() ?? [])
      .flatMap(listFixtures)
      .some(
        ({ fixture, table }) =>
          fixture.file === file && context.findRename(table?.id ?? '', rename.from) !== rename,
      );
  const fix = (test: DbtQuery, fixture: Fixture, rename: Rename): Edit[] => {
    const [rows, file] = [declared.findFixtureRows(test, fixture), declared.findFixtureFile(fixture)];
    // A file in a folder below `fixtures` is not found. The manifest has its rows, and the YAML only its name.
    const isUnfound = fixture.file !== undefined && file === undefined;
    const text = file === undefined ? rows?.value : declared.text(file);
    const isNamed =
      fixture.sql === undefined
        ? fixture.columns.some((it) => it.toLowerCase() === rename.from)
        : mentions(isUnfound ? fixture.sql : String(text), rename.from);
    if (!rows || !isNamed) return [];
    if (typeof text !== 'string') return items(rows).flatMap((row) => yaml.renameKey(row, rename));
    const edits = fixture.sql === undefined ? renameHeading(text, rename) : renameAliases(text, rename);
    if (isUnfound || edits.length === 0) return yaml.leave(rows, 'this fixture names the column');
    if (file === undefined) return yaml.editText(rows, edits);
    if (isSharedFile(fixture, rename))
      return yaml.leave(rows, "this fixture's file also stands for another table");
    return edits.map((edit) => ({ ...edit, file }));
  };
  return tests.flatMap((test) =>
    listFixtures(test).flatMap(({ fixture, table }) =>
      (renames.get(table?.id ?? '') ?? []).flatMap((rename) => fix(test, fixture, rename)),
    ),
  );
}

/** A fixture in SQL is edited only where it has the name as aliases alone, as in `select 1 as amount`. */
function renameAliases(sql: string, rename: Rename): SpanEdit[] {
  const spans = findMentions(sql, rename.from);
  return spans.every(({ start }) => /\bas\s+$/i.test(sql.slice(0, start)))
    ? spans.map((span) => ({ ...span, text: rename.sql }))
    : [];
}
