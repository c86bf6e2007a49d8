/** Whether two checked messages, or parts of them, hold the same values. */
export function isEqual(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) {
    return true;
  }
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) {
    return false;
  }
  if (Array.isArray(a) || a instanceof Uint8Array) {
    const other = b as unknown[];
    return a.length === other.length && a.every((item, i) => isEqual(item, other[i]));
  }
  const fields = Object.entries(a);
  return (
    fields.length === Object.keys(b).length &&
    fields.every(([name, value]) => name in b && isEqual(value, Object(b)[name]))
  );
}
