/** Reads a workflow file as users paste it. Of its steps, only the checkout and the Action are played. */
import fs from 'node:fs';
import path from 'node:path';
import vm from 'node:vm';
import { parse } from 'yaml';
import type { Job, Workflow } from './workflows.js';

/** The operators that these files use mean the same in JavaScript. A missing property is empty, as on GitHub. */
function evaluate(condition: string, github: object) {
  const code = condition
    .replace(/^\$\{\{|\}\}$/g, '')
    .replace(/github(\.\w+)+/g, (property) => property.replaceAll('.', '?.'));
  return Boolean(vm.runInNewContext(code, { github, cancelled: () => false }));
}

export function readWorkflowFile(file: string): Workflow {
  const { on, jobs } = parse(fs.readFileSync(file, 'utf8'));
  return {
    path: `.github/workflows/${path.basename(file)}`,
    on: Object.keys(on),
    jobs: Object.entries<any>(jobs).flatMap(
      ([name, { if: condition = 'true', permissions, steps }]): Job[] => {
        const using = (action: string) => steps.find(({ uses }: any) => uses?.includes(action));
        if (!using('/contract-gate@')) return [];
        return [
          {
            name,
            permissions,
            checkout: using('actions/checkout@') !== undefined,
            with: using('/contract-gate@').with,
            runsOn: (eventName, event) => evaluate(condition, { event_name: eventName, event }),
          },
        ];
      },
    ),
  };
}
