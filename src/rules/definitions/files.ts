import { EVERY_READER, EVERYONE_DOWNSTREAM, NOBODY } from '../../model/change.js';

/** Rules that only contract files have. Each format in src/schemas says where it finds them. */
export const FILE_RULES = [
  {
    id: 'required-column-added',
    severity: 'breaking',
    reach: EVERY_READER,
    summary:
      'An event gains a field that old data lacks: an Avro field with no default, or a required property.',
    example: '`{"name": "channel", "type": "string"}` is added to a record',
  },
  {
    id: 'disallowed-column-added',
    severity: 'breaking',
    reach: EVERY_READER,
    summary: 'A JSON Schema object gains a property that its old schema ruled out, or gave another type.',
    example: '`tier` is added beside `additionalProperties: false`',
  },
  {
    id: 'column-made-required',
    severity: 'breaking',
    reach: EVERY_READER,
    summary: 'A field of an event can no longer be absent or null, as it may be in old data.',
    example: '`currency` is added to `required`',
  },
  {
    id: 'column-made-optional',
    severity: 'breaking',
    reach: EVERY_READER,
    summary: 'A field of an event may now be absent or null, which old readers do not expect.',
    example: '`"int"` becomes `["null", "int"]`',
  },
  {
    id: 'values-narrowed',
    severity: 'breaking',
    reach: EVERY_READER,
    summary: 'A field of an event allows fewer values than old data may hold.',
    example: '`maxLength` goes from 64 to 32',
  },
  {
    id: 'values-widened',
    severity: 'breaking',
    reach: EVERY_READER,
    summary: 'A field of an event allows values that old readers refuse.',
    example: '`GBP` is added to an enum that has no default',
  },
  {
    id: 'unit-changed',
    severity: 'breaking',
    reach: EVERYONE_DOWNSTREAM,
    summary:
      'An Avro value keeps its bytes and changes its meaning: another time unit or decimal scale. Breaking in every mode.',
    example: '`timestamp-millis` becomes `timestamp-micros`',
  },
  {
    id: 'sla-loosened',
    severity: 'breaking',
    reach: EVERYONE_DOWNSTREAM,
    summary: 'An ODCS service level promises less than before, in whatever unit, or is dropped.',
    example: '`latency` goes from 60 minutes to 1 day',
  },
  {
    id: 'protobuf-breaking',
    severity: 'breaking',
    reach: EVERY_READER,
    summary: 'A finding of `buf breaking` that no other rule names.',
    example: 'A field becomes `repeated`',
  },
  {
    id: 'sample-rejected',
    severity: 'breaking',
    reach: EVERY_READER,
    summary:
      'A contract refuses a record under `samples` that it accepted on the base, or that the pull request adds.',
    example: '`minimum: 1` is added, and a sample has an `amount` of 0',
  },
  {
    id: 'quality-rule-removed',
    severity: 'warning',
    reach: EVERYONE_DOWNSTREAM,
    summary: 'An ODCS quality rule is removed, or now checks something else.',
    example: 'The `nullValues` rule of `amount` is deleted',
  },
  {
    id: 'major-version-not-raised',
    severity: 'warning',
    reach: NOBODY,
    summary: 'A contract that has a `version` breaks without a new major version.',
    example: 'A column is removed, and 2.1.0 becomes 2.2.0',
  },
  {
    id: 'default-changed',
    severity: 'warning',
    reach: EVERY_READER,
    summary: 'The value that readers fill in for a missing field changes or goes. A first default is info.',
    example: '`default` goes from `"EUR"` to `"USD"`',
  },
  {
    id: 'keyword-changed',
    severity: 'warning',
    reach: EVERY_READER,
    summary: 'A keyword changes whose effect on readers is not worked out.',
    example: 'One `pattern` replaces another',
  },
  {
    id: 'compatibility-changed',
    severity: 'warning',
    reach: NOBODY,
    summary: "A contract's own compatibility mode changes. The new one applies once it is merged.",
    example: '`compatibility: full` becomes `backward`',
  },
  {
    id: 'contract-unreadable',
    severity: 'warning',
    reach: NOBODY,
    summary: 'A contract is invalid on the base and valid on the head, so the two cannot be compared.',
    example: 'The pull request adds a missing bracket',
  },
] as const;
