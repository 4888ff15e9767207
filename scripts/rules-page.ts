import { SEVERITIES } from '../src/model/change.js';
import { RULES } from '../src/rules/all.js';
import type { Rule } from '../src/rules/rule.js';

const INTRODUCTION = `<!-- Written by \`npm run docs\` from src/rules/definitions/. Edit the rules, not this page. -->

# Rules

In a dbt project the rules judge the models whose contract is enforced on the base, unless a rule says otherwise.
Those about a removed model or column, a moved table and a type also judge [models with no contract](inferred.md).
A \`breaking\` change waits for acknowledgement; a \`warning\` and \`info\` do not. Set another severity, or \`off\`, under
\`rules\` in the [configuration](configuration.md).

Each change is reported once: a removed model stands for its columns, and a removed column for its constraints.
A rule that you turn down stands for nothing else, so with \`column-removed: off\` a lost key is still reported.
A retirement that is \`off\` is still listed as \`info\`, because it becomes a removal if a consumer remains.

"dbt's check" is what \`state:modified\` reports in dbt-core 1.11, as an error for a versioned model and as a warning
for any other. See also [types](types.md), [versions and deprecation](deprecation.md) and [targets](targets.md).`;

export function rulesPage(): string {
  const rules = SEVERITIES.flatMap((severity) => RULES.filter((rule) => rule.severity === severity));
  const index = SEVERITIES.map((severity) => {
    const links = rules.filter((rule) => rule.severity === severity).map(({ id }) => `[${id}](#${id})`);
    return `| ${severity} | ${links.join(', ')} |`;
  });
  const table = ['| Default | Rules |', '|---|---|', ...index].join('\n');
  return `${[INTRODUCTION, table, ...rules.map(section)].join('\n\n')}\n`;
}

function section({ id, severity, summary, example, dbt }: Rule): string {
  const comparison = dbt === undefined ? '- Only in contract files.' : `- dbt's check: ${dbt}`;
  return `## ${id}\n\n${summary}\n\n- Default: \`${severity}\`\n- Example: ${example.replace(/\.?$/, '.')}\n${comparison}`;
}
