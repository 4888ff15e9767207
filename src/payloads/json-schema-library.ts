/** Only a run that checks records loads it. */
import { _, Ajv2020, Name, type Options } from 'ajv/dist/2020.js';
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

/** `canonical` gives the same text for equal values. */
export function createAjv(options: Options, canonical: (value: unknown) => string): Ajv2020 {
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
  // The library's own comparison trips on an object with no prototype, or with a key such as `valueOf`.
  for (const keyword of ['enum', 'const'])
    ajv.removeKeyword(keyword).addKeyword({
      keyword,
      before: 'not',
      code(it) {
        const values = (keyword === 'enum' ? it.schema : [it.schema]) as unknown[];
        const [plain, texts] = [new Set(values), new Set(values.map(canonical))];
        const ref = (value: unknown): boolean =>
          typeof value === 'object' ? texts.has(canonical(value)) : plain.has(value);
        it.pass(_`${it.gen.scopeValue('func', { ref })}(${it.data})`);
      },
    });
  // Where a choice decides how many items were evaluated, the library misreads "all" and "none".
  ajv.addKeyword({
    keyword: 'countEvaluatedItems',
    type: 'array',
    before: 'unevaluatedItems',
    code({ it, gen, data }) {
      if (it.items instanceof Name)
        gen.assign(it.items, _`${it.items} === true ? ${data}.length : ${it.items} || 0`);
    },
  });
  return ajv;
}
