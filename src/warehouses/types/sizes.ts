/** The type that these written arguments make, or undefined if it takes no such arguments. */
export type Sizing = (written: number[]) => { name?: string; sizes: number[] } | undefined;

/** A type's spellings, of which the first is the canonical one unless a third item names it. */
export type TypeRow = [spellings: string, sizing?: Sizing, name?: string];

export const unsized: Sizing = (written) => (written.length === 0 ? { sizes: [] } : undefined);

/** For a type that accepts a length and does nothing with it. */
export const sizeIgnored: Sizing = () => ({ sizes: [] });

/** `max` stands for `largest`. */
export const sized =
  (otherwise: number, largest = Infinity): Sizing =>
  ([size = otherwise, ...rest]) =>
    rest.length === 0 ? { sizes: [size === Infinity ? largest : size] } : undefined;

export const decimal =
  (digits: number, scale: number): Sizing =>
  ([precision, written = 0, ...rest]) => {
    if (rest.length > 0) return undefined;
    return { sizes: precision === undefined ? [digits, scale] : [precision - written, written] };
  };

/** `float(p)` counts bits, and picks one of two types. */
export const floatBits =
  (single: string, double: string, otherwise: number): Sizing =>
  ([bits = otherwise]) => ({ name: bits <= 24 ? single : double, sizes: [] });

export const unlimited = sized(Infinity);
