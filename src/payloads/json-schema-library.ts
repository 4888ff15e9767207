/** A bundle of its own, so that only a run that checks records loads it. It must import none of our other code. */
import { _, Ajv2020, type Options } from 'ajv/dist/2020.js';
import { fullFormats, type FormatName } from 'ajv-formats/dist/formats.js';

const DAY = String.raw`\d\d\d\d-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30))`;
const TIME = String.raw`[T ](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?`;
const ZONE = String.raw`(?:Z|[+-][01]\d:[0-5]\d)`;

/** The library's checks of a date are slow, so a pattern passes the usual dates first. */
function dateFormat(usual: string, ...names: FormatName[]): (text: string) => boolean {
  const pattern = new RegExp(`^${usual}$`);
  const formats = names.map((name) => fullFormats[name] as { validate(text: string): boolean });
  return (text) => pattern.test(text) || formats.some((format) => format.validate(text));
}

export function createAjv(options: Options): Ajv2020 {
  const ajv = new Ajv2020({
    ...options,
    formats: {
      ...fullFormats,
      date: dateFormat(DAY, 'date'),
      'date-time': dateFormat(DAY + TIME + ZONE, 'date-time'),
      'iso-date-time': dateFormat(`${DAY}${TIME}${ZONE}?`, 'iso-date-time'),
      'date-or-time': dateFormat(`${DAY}(?:${TIME}${ZONE}?)?`, 'date', 'iso-date-time', 'iso-time'),
    },
    allErrors: true,
    verbose: true,
    messages: false,
    passContext: true,
    strict: false,
    strictNumbers: true,
    meta: false,
    validateSchema: false,
    logger: false,
  });
  // This class always turns it on.
  ajv.opts.unevaluated = options.unevaluated;
  ajv.addKeyword({ keyword: 'rule', code: (it) => it.pass(_`${it.schemaValue}.holds(${it.data}, this)`) });
  return ajv;
}
