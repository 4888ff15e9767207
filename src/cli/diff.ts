import { readSettings } from '../config/settings.js';
import { summarize } from '../engine/summarize.js';
import { unansweredReport } from '../engine/unanswered.js';
import { diffFiles } from '../schemas/files/compare.js';
import { choice, readToday, type Command } from './command.js';
import { printReport, REPORT_EXIT_CODES, REPORT_FORMATS } from './output.js';

export const diff: Command = {
  name: 'diff',
  summary: 'Compare two contract files: ODCS, Avro, JSON Schema or Protobuf',
  operands: ['OLD', 'NEW'],
  flags: ['compatibility', 'format', 'today'],
  formats: REPORT_FORMATS,
  examples: ['diff old/order.avsc order.avsc', 'diff v1.json v2.json --compatibility backward --format json'],

  exitCodes: REPORT_EXIT_CODES,
  run(flags, [oldFile = '', newFile = '']) {
    const format = choice('format', flags.format, REPORT_FORMATS);
    const compatibility = choice('compatibility', flags.compatibility, ['backward', 'forward', 'full']);
    // Two loose files belong to no repository, so the defaults apply.
    const settings = readSettings(() => undefined);
    const options = { compatibility, policy: settings.config, today: readToday(flags) };
    const { base, head, changes, notes } = diffFiles(oldFile, newFile, options);
    const analysis = summarize(
      changes.map((change) => ({ change, consumers: [] })),
      [],
      [base, head],
      notes,
    );
    return printReport(unansweredReport(analysis, settings), format);
  },
};
