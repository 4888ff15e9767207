/** A bundle of its own, so that only a run that checks records loads it. It must import none of our other code. */
import { _, Ajv2020, type Options } from 'ajv/dist/2020.js';
import { fullFormats } from 'ajv-formats/dist/formats.js';

export function createAjv(options: Options): Ajv2020 {
  const ajv = new Ajv2020({
    ...options,
    formats: fullFormats,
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
  const formats = (['date', 'iso-date-time', 'iso-time'] as const).map(
    (name) => fullFormats[name] as { validate(text: string): boolean },
  );
  return ajv.addFormat('date-or-time', (text) => formats.some((format) => format.validate(text)));
}
