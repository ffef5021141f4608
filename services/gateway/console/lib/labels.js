// Labels as people write them: team=billing, vendor="Smith, Jones & Co".

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const PAIR = new RegExp(String.raw`[^,=]*=\s*${QUOTED}\s*(?=,|$)|[^,]+`, "g");
const IS_QUOTED = new RegExp(`^${QUOTED}$`);

/** @param {string} text @returns {Record<string, string>} */
export function parseLabels(text) {
  const labels = new Map();
  for (const pair of text.match(PAIR) ?? []) {
    if (!pair.trim()) continue;
    const at = pair.indexOf("=");
    if (at < 0) {
      throw new Error(
        `The label “${pair.trim()}” needs the form key=value. Put a value with a comma in double quotes.`,
      );
    }
    const [key, value] = [pair.slice(0, at).trim(), pair.slice(at + 1).trim()];
    if (labels.has(key)) throw new Error(`The label “${key}” is given twice.`);
    labels.set(key, unquoted(value));
  }
  return Object.fromEntries(labels);
}

/** @param {string} value */
export function unquoted(value) {
  return IS_QUOTED.test(value) ? value.slice(1, -1).replace(/\\(["\\])/g, "$1") : value;
}

/** Each as `parseLabels` reads it. @param {Record<string, string> | undefined} labels */
export function labelPairs(labels) {
  return Object.entries(labels ?? {})
    .map(([key, value]) => {
      const plain = !/,|^["\s]|\s$/.test(value);
      return `${key}=${plain ? value : `"${value.replace(/["\\]/g, "\\$&")}"`}`;
    })
    .sort();
}
