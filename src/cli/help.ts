import { FLAGS, type Command } from './command.js';
import { REPORT_EXIT_CODES } from './output.js';

export function mainHelp(commands: Command[]): string {
  return [
    'Finds breaking changes to data contracts, who is downstream, and who must say yes.',
    `Commands:\n${columns(commands.map((command) => [usage(command), command.summary]))}`,
    examples(commands.flatMap((command) => command.examples.slice(0, 1))),
    `${REPORT_EXIT_CODES}\nRun \`contract-gate COMMAND --help\` for its options.`,
  ].join('\n\n');
}

export function commandHelp(command: Command): string {
  const rows = command.flags.map((name): [string, string] => {
    const flag = FLAGS[name];
    const help = name === 'format' ? (command.formats?.join(', ') ?? flag.help) : flag.help;
    return [
      'value' in flag ? `--${name} ${flag.value}` : `--${name}`,
      'isRepeatable' in flag ? `${help}; repeatable` : help,
    ];
  });
  const takesSources = command.flags.includes('consumer-manifest');
  return [
    `Usage: contract-gate ${usage(command)} [options]\n\n${command.summary}.`,
    `Options:\n${columns(rows)}`,
    ...(takesSources
      ? ['A manifest, catalog or events file is a path, git:PATH or an https URL, gzipped or not.']
      : []),
    examples(command.examples),
    ...(command.exitCodes ? [command.exitCodes] : []),
  ].join('\n\n');
}

function usage({ name, operands }: Command): string {
  return [name, ...operands].join(' ');
}

function examples(lines: string[]): string {
  return `Examples:\n${lines.map((line) => `  contract-gate ${line}`).join('\n')}`;
}

function columns(rows: [string, string][]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join('\n');
}
