import { describe, expect, test } from 'vitest';
import { readSettings } from '../../src/config/settings.js';
import { unansweredReport } from '../../src/engine/unanswered.js';
import type { FailurePlace } from '../../src/model/failure.js';
import { renderMarkdown } from '../../src/report/markdown/render.js';
import { painter, renderText } from '../../src/report/terminal.js';
import { buildAnalysis, mistyped, removed } from '../gate/analysis.js';

type Found = Parameters<typeof buildAnalysis>[0];

const reportOn = (found: Found) =>
  unansweredReport(
    buildAnalysis(found),
    readSettings(() => undefined),
  );
const comment = (...found: Found) =>
  renderMarkdown(reportOn(found), {
    mentions: true,
    linkTo: ({ file, line }) => `http://127.0.0.1/${file}#L${line}`,
  });
const text = (...found: Found) => renderText(reportOn(found), painter(false));
const at = (lineText: string, column: number, more: Partial<FailurePlace> = {}) =>
  mistyped('x', { location: { file: 'a.sql', line: 7, column, lineText, ...more } });

describe('the caret stands under the mistake', () => {
  test.each([
    ['after an indent of tabs', '\t\tsum(x)', 7, 'sum(x)', 4],
    ['after tabs within the line', 'a,\t\tx', 5, 'a, x', 3],
    ['after wide characters', "'注文' || x", 9, "'注文' || x", 10],
    ['after an emoji', "'📦', x", 6, "'📦', x", 6],
    ['after a combining accent', "'e\u0301', x", 7, "'e\u0301', x", 5],
    [
      'far along a long line',
      `${'a'.repeat(500)}x${'b'.repeat(500)}`,
      501,
      `…${'a'.repeat(60)}x${'b'.repeat(59)}…`,
      61,
    ],
  ])('%s', (_, line, column, shown, indent) => {
    expect(text(at(line, column))).toContain(
      `a.sql:7:${column}: \`orders\` has no column \`x\`.\n  7 | ${shown}\n    | ${' '.repeat(indent)}^\n`,
    );
  });
});

test('a line of code stays code, with its backticks and bars, and sends nothing to a terminal', () => {
  const line = '`a` || ``b`` -- @finance-lead <b>\u001B[31m';
  expect(comment(at(line, 1))).toContain('\n  > ``` `a` || ``b`` -- @finance-lead <b> [31m ```\n');
  expect(text(at(line, 1))).not.toContain('\u001B');
});

test('each place is linked and counted, and one with no file is named by its node', () => {
  const again = [7, 9].map((line) => ({ file: 'a.sql', line, column: 20 }));
  const found = [
    { ...at('x', 1), otherLocations: again },
    mistyped('y', { location: undefined, node: 'test.pkg.t' }),
  ];
  expect(comment(...found)).toMatch(
    /4 places to fix\n\n- \[`a.sql:7`\]\(\S+#L7\) \(also \[line 9\]\(\S+#L9\)\): .*\n.*\n- `test.pkg.t`: /,
  );
  expect(text(...found).match(/^\S+(?=: `orders`)/gm)).toEqual([
    'a.sql:7:1',
    'a.sql:7:20',
    'a.sql:9:20',
    'test.pkg.t',
  ]);
});

test('only those whom the fix does not spare are said to be asked next', () => {
  const change = removed('discount', 'finance', 'marketing');
  change.consumers[0].untilFixed = true;
  for (const shown of [comment(change, at('x', 1)), text(change, at('x', 1))]) {
    expect(shown).toContain('Once this is fixed, the gate will ask `@acme/marketing`.');
    expect(shown).not.toContain('finance');
  }
  change.consumers[1].untilFixed = true;
  expect(comment(change, at('x', 1))).toContain('Once this is fixed, nobody needs to be asked.');
});

test('5,000 failures make a comment that fits, and that still says how to get through', () => {
  const many = Array.from({ length: 5000 }, (_, line) => at('é'.repeat(5000), 2500, { line }));
  const shown = comment(...many);
  expect(Buffer.byteLength(shown)).toBeLessThan(60_000);
  expect(shown).toMatch(/5,000 places to fix.*<summary>And 4,992 places more.*\/override/s);
});

describe('the patch that finishes a rename', () => {
  const render = (patch: string, budget?: number) => {
    const report = reportOn([mistyped('x')]);
    const fix = { command: 'contract-gate fix --base-ref main', files: 2, byHand: 1, patch };
    return renderMarkdown({ ...report, analysis: { ...report.analysis, fix } }, { budget });
  };

  test('keeps its tabs and empty lines, and cannot leave its block', () => {
    const patch = '+\tselect 1\n \n ```\n+@someone\n';
    expect(render(patch)).toContain(`\`\`\`\`diff\n${patch}\`\`\`\``);
    expect(render(patch)).toMatch(
      /in 2 files, and lists 1 place to edit by hand:\n\n```sh\ncontract-gate fix --base-ref main\n/,
    );
  });

  test('is left to the job summary when it is long', () => {
    const patch = '+select 1\n'.repeat(10_000);
    expect(render(patch)).toMatch(/too long to show here. The job summary has it/);
    expect(render(patch, 1_000_000)).toContain(patch);
  });
});

test.each([
  ['comment', comment],
  ['terminal', text],
])('two tests that fail at one line are one place in the %s', (_name, render) => {
  const shown = render(mistyped('amuont', { node: 'unique' }), mistyped('amuont', { node: 'not_null' }));
  expect(shown).toContain('1 place to fix');
  expect(shown.match(/has no column/g)).toHaveLength(1);
});

test('of long items fewer stand above the fold', () => {
  const long = Array.from({ length: 8 }, (_, index) => mistyped(`${'name_'.repeat(30)}${index}`));
  expect(comment(...long)).toContain('And 4 places more');
});
