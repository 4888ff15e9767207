// Compares our directions with those of Apache Avro's own checker, on seeded random pairs of schemas.
// Needs Python with the `avro` package: PYTHON=/usr/bin/python3 npm run check:avro [pairs] [seed]
import { execFileSync } from 'node:child_process';
import { avroPairs, ourDirections } from './pairs.js';

const CHECKER = `
import json, sys
from avro.compatibility import ReaderWriterCompatibilityChecker, SchemaCompatibilityType
from avro.schema import parse

for pair in json.load(sys.stdin):
    old, new = (parse(json.dumps(schema)) for schema in pair)
    readers = {"backward": (new, old), "forward": (old, new)}
    print(",".join(
        direction for direction, (reader, writer) in readers.items()
        if ReaderWriterCompatibilityChecker().get_compatibility(reader, writer).compatibility
        is not SchemaCompatibilityType.compatible))
`;

const pairs = avroPairs(Number(process.argv[3] ?? 1), Number(process.argv[2] ?? 2_000));
const theirs = execFileSync(process.env.PYTHON ?? 'python3', ['-c', CHECKER], {
  input: JSON.stringify(pairs),
  encoding: 'utf8',
}).split(/\r?\n/);

const tally = new Map<string, number>();
for (const [index, [before, after]] of pairs.entries()) {
  const ours = ourDirections(before, after).join();
  const outcome = ours === theirs[index] ? `agree on [${ours}]` : 'disagree';
  tally.set(outcome, (tally.get(outcome) ?? 0) + 1);
  if (outcome === 'disagree') console.log(JSON.stringify({ ours, theirs: theirs[index], before, after }));
}
for (const [outcome, count] of [...tally].sort()) console.log(`${count} ${outcome}`);
process.exitCode = tally.has('disagree') ? 1 : 0;
