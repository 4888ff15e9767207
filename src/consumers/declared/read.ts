import type { Node } from '../../model/project.js';
import type { ConsumerReader } from '../reader.js';

/** An entry of `consumers` in the config. */
export interface DeclaredConsumer {
  name: string;
  owners: string[];
  reads: { dataset: string; columns?: string[]; version?: string }[];
  'watch-values'?: boolean;
}

export const readDeclared = ((consumers): Node[] =>
  consumers.map(({ name, owners, reads, 'watch-values': watchesValues }) => ({
    id: `declared.${name}`,
    kind: 'declared',
    name,
    owners: [{ origin: 'config', names: owners }],
    parents: [],
    watchesValues,
    usage: { reads: reads.map(({ dataset, ...read }) => ({ ...read, target: dataset, certain: true })) },
  }))) satisfies ConsumerReader<DeclaredConsumer[], void>;
