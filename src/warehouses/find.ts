import * as known from './known.generated.js';
import { OTHER_WAREHOUSES, UNKNOWN_WAREHOUSE } from './others.js';
import type { Warehouse } from './warehouse.js';

export const WAREHOUSES: Warehouse[] = Object.values(known);

/** By the name of a dbt adapter or an ODCS server type. */
export function warehouseNamed(name = ''): Warehouse {
  const isNamed = (each: Warehouse): boolean => [each.name, each.otherName].includes(name.toLowerCase());
  return WAREHOUSES.find(isNamed) ?? OTHER_WAREHOUSES.find(isNamed) ?? { ...UNKNOWN_WAREHOUSE, name };
}
