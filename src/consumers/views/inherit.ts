import { quote } from '../../model/change.js';
import { groupBy } from '../../support/maps.js';
import { anyOf, INHERITED, type FieldDefinition, type ViewDefinition } from './definition.js';

/** Finds a view by its name, for one that refers to it. */
export type ViewFinder = (name: string, from: ViewDefinition) => ViewDefinition | undefined;

/** Where several views have the name, as in a repository of several projects, the nearest file's is meant. */
export function viewFinder(views: ViewDefinition[]): ViewFinder {
  const byName = groupBy(views, ({ name }) => name.toLowerCase());
  return (name, { file }) => {
    const own = file.path.split('/');
    const shared = (view: ViewDefinition): number =>
      [...view.file.path.split('/'), ''].findIndex((part, index) => part !== own[index]);
    return byName.get(name.toLowerCase())?.toSorted((a, b) => shared(b) - shared(a))[0];
  };
}

/** Each view with its refinements, and with all that it takes from the views that it extends. */
export function withInherited(definitions: ViewDefinition[]): ViewDefinition[] {
  const views = withRefinements(definitions);
  const find = viewFinder(views);
  const done = new Map<ViewDefinition, ViewDefinition>();
  function resolve(view: ViewDefinition): ViewDefinition {
    const known = done.get(view);
    if (known) return known;
    // Also the answer for a cycle.
    done.set(view, view);
    const whole = view.extends.reduceRight((child, name) => {
      const parent = find(name, view);
      const doubt = { reason: `it extends ${quote(name)}, which is not among these files` };
      return parent ? overridden(resolve(parent), child) : { ...child, doubt };
    }, view);
    done.set(view, whole);
    return whole;
  }
  return views.map(resolve);
}

/** A model chooses which refinements it includes, so none of them overrides another. */
function withRefinements(definitions: ViewDefinition[]): ViewDefinition[] {
  const views = definitions.filter(({ isRefinement }) => !isRefinement);
  const refinements = new Map<ViewDefinition, ViewDefinition[]>();
  const findRefined = viewFinder(views);
  for (const [name, same] of groupBy(definitions, (it) => (it.isRefinement ? it.name : undefined))) {
    for (const refinement of same) {
      // The view itself may come from an imported project.
      const view = findRefined(name, refinement) ?? same[0] ?? refinement;
      if (view === refinement) views.push(view);
      else refinements.set(view, [...(refinements.get(view) ?? []), refinement]);
    }
  }
  return views.map((view) => {
    const all = refinements.get(view) ?? [];
    return overridden(view, {
      ...view,
      extends: [view, ...all].flatMap((each) => each.extends),
      sources: all.flatMap(({ sources }) => sources),
      fields: all.flatMap(({ fields }) => fields),
    });
  });
}

function overridden(parent: ViewDefinition, child: ViewDefinition): ViewDefinition {
  const withSql = (fields: FieldDefinition[]): Set<string> =>
    new Set(fields.filter((it) => it.sql.length > 0 && !it.keepsInherited).map(({ name }) => name));
  const replaced = withSql(child.fields);
  const fields = [...parent.fields.filter(({ name }) => !replaced.has(name)), ...child.fields];
  const defined = withSql(fields);
  return {
    ...child,
    sources: overriddenSources(parent.sources, child.sources),
    fields: fields.map((field) =>
      field.sql.length === 0 && defined.has(field.name) ? { ...field, hasDefaultColumn: false } : field,
    ),
    doubt: child.doubt ?? parent.doubt,
  };
}

type Sources = ViewDefinition['sources'];

function overriddenSources(parent: Sources, child: Sources): Sources {
  if (child.every(({ isStatement }) => isStatement)) return [...parent, ...child];
  const inherited = parent.flatMap(({ sql, isStatement }) => (isStatement ? [] : sql));
  return child.map((it) =>
    inherited.length > 0 ? { ...it, sql: it.sql.replaceAll(INHERITED, () => anyOf(inherited)) } : it,
  );
}
