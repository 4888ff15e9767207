import { listProjectFolders, projectFileIn } from '../dbt/build/find-project.js';
import type { World } from '../impact/graph/vertex.js';
import { quote } from '../model/change.js';
import { listFirst } from '../report/words.js';
import { SAMPLE_PROJECT } from './dbt-plan.js';
import type { Comparison } from './request.js';

const MOST_NAMED = 5;

/** A note on the dbt projects in this repository that may read this one, and that nothing was given for. */
export function noteOtherProjects(
  world: World,
  { head }: Pick<Comparison, 'head'>,
  searched: string[],
): string[] {
  const folders = listProjectFolders(head).filter(
    (folder) => !searched.some((each) => `${folder}/`.startsWith(each)),
  );
  const { project } = world.models.head;
  const named = ['.', ...folders].flatMap((folder) => {
    const name = SAMPLE_PROJECT.test(folder) ? undefined : projectFileIn(head, folder)?.name;
    return name === undefined || name === project.name ? [] : { folder, name };
  });
  if (named.length === 0) return [];
  // An installed package is upstream, or in the manifest already.
  const known = new Set([
    ...world.outside.map(({ name }) => name),
    ...[...project.nodes.values(), ...(project.macros?.() ?? [])].map((each) => each.package),
  ]);
  const others = named.filter(({ name }) => !known.has(name)).map(({ folder }) => folder);
  const listed = listFirst(others, MOST_NAMED, quote).join(', ');
  return others.length > 0
    ? [
        `This repository has other dbt projects, whose models were not checked: ${listed}. If one reads this project, give its manifest as \`consumer-manifest\`.`,
      ]
    : [];
}
