export const EPOCH = '1970-01-01T00:00:00Z';

export function byTime(a: { at: string }, b: { at: string }): number {
  return Date.parse(a.at) - Date.parse(b.at);
}

export function isAfter(a: string, b: string): boolean {
  return Date.parse(a) > Date.parse(b);
}

export function latest(a: string, b = a): string {
  return isAfter(b, a) ? b : a;
}
