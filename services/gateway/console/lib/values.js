/**
 * The value that all of these have. Undefined if they differ.
 * @template Value
 * @param {Value[]} values @returns {Value | undefined}
 */
export function shared(values) {
  return new Set(values.map((value) => JSON.stringify(value))).size === 1 ? values[0] : undefined;
}
