import type { DbtNode } from '../project.js';
import type { ModelAnalyzer } from './analyzer.js';

/** The contract that a model's SQL implies, whatever its YAML declares. */
export interface DraftContract {
  node: DbtNode;
  isComplete: boolean;
  columns: { name: string; type?: string }[];
  /** Why the SQL could not be read. */
  doubt?: string;
}

export function draftContract(node: DbtNode, analyzer: ModelAnalyzer): DraftContract {
  const { names, isComplete, typeOf } = analyzer.outputsOf(node);
  return {
    node,
    isComplete,
    columns: names.map((name) => ({ name, type: typeOf(name.toLowerCase())?.name })),
    doubt: analyzer.sqlOf(node).doubt?.reason,
  };
}
