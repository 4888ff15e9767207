import { decimal, unlimited, type Sizing, type TypeRow } from './sizes.js';

/** Defaults differ from one warehouse to the next, so only written sizes can be compared. */
const onlyIfWritten =
  (sizing: Sizing): Sizing =>
  (written) =>
    written.length === 0 ? { sizes: [] } : sizing(written);

/** What holds on a warehouse whose own types are not known. */
export const UNKNOWN_TYPES: TypeRow[] = [
  ['integer, int'],
  ['decimal, dec, numeric', onlyIfWritten(decimal(0, 0))],
  ['varchar, character varying, char varying', onlyIfWritten(unlimited)],
  ['char, character', onlyIfWritten(unlimited)],
  ['nvarchar', onlyIfWritten(unlimited)],
  ['varbinary', onlyIfWritten(unlimited)],
];
