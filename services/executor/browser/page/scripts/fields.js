// Gives a form's fields their values.

/** @param {Element} element */
const isTickable = (element) =>
  element.matches("[type=checkbox], [type=radio], [role=checkbox], [role=radio], [role=switch]");

/**
 * A label stands for its field.
 * @param {number} index
 */
function fieldAt(index) {
  const element = at(index);
  return (element instanceof HTMLLabelElement && element.control) || element;
}

/**
 * @param {HTMLSelectElement} list
 * @param {string} value
 */
function optionFor(list, value) {
  const options = [...list.options];
  return (
    options.find((option) => plain(option.label) === plain(value)) ??
    options.find((option) => option.value === value)
  );
}

const fieldsMethods = {
  /**
   * How the field takes `value`, or why it does not.
   * @param {number} index
   * @param {string} value
   * @returns {{ way: "type" | "tick" | "set" } | { problem: string, options?: string[] }}
   */
  planFill(index, value) {
    const field = fieldAt(index);
    if (field instanceof HTMLSelectElement) {
      if (optionFor(field, value)?.matches(":enabled")) return { way: "set" };
      const options = [...field.options].filter((option) => option.matches(":enabled"));
      return { problem: "has no such option", options: options.map((option) => option.label) };
    }
    if (isTickable(field)) {
      if (value !== "true" && value !== "false") return { problem: 'takes "true" or "false"' };
      const stuck = value === "false" && field.matches("[type=radio]:checked");
      return stuck ? { problem: "is only cleared by choosing another one" } : { way: "tick" };
    }
    if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) {
      return field.isContentEditable ? { way: "type" } : { problem: "is not a field" };
    }
    if (field.type === "file") return { problem: "takes files: use upload" };
    if (/^(button|submit|reset|image)$/.test(field.type)) return { problem: "is not a field" };
    if (field.readOnly) return { problem: "is read-only" };
    if (field.maxLength >= 0 && value.length > field.maxLength) {
      return { problem: `takes at most ${field.maxLength} characters` };
    }
    if (field instanceof HTMLTextAreaElement) return { way: "type" };
    if (/[\r\n]/.test(value)) return { problem: "takes only one line" };
    if (/^(text|search|url|tel|email|password)$/.test(field.type)) return { way: "type" };
    const trial = /** @type {HTMLInputElement} */ (field.cloneNode());
    trial.value = value;
    if (trial.value.toLowerCase() !== value.toLowerCase()) {
      return { problem: `is of type ${field.type}, which does not take this value` };
    }
    return { way: field.type === "number" ? "type" : "set" };
  },

  /**
   * Returns whether the field has the focus, with all of its content selected.
   * @param {number} index
   */
  selectAll(index) {
    const field = fieldAt(index);
    const editor = lineage(field).findLast((e) => e instanceof HTMLElement && e.isContentEditable);
    const isInput = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
    const taker = /** @type {HTMLElement} */ (isInput ? field : (editor ?? field));
    taker.focus();
    if (isInput) field.select();
    else getSelection()?.selectAllChildren(field);
    return { done: focused() === taker };
  },

  /**
   * For lists and pickers, whose pop-ups are the browser's own and take no input from here.
   * @param {number} index
   * @param {string} value
   */
  setValue(index, value) {
    const field = fieldAt(index);
    field.focus();
    if (field instanceof HTMLSelectElement)
      field.selectedIndex = optionFor(field, value)?.index ?? -1;
    if (field instanceof HTMLInputElement) field.value = value;
    field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
    field.dispatchEvent(new Event("change", { bubbles: true }));
  },

  /**
   * Whether the field has `value`, and what it has.
   * @param {number} index
   * @param {string} value
   */
  holds(index, value) {
    const field = fieldAt(index);
    if (field instanceof HTMLSelectElement) {
      return { same: optionFor(field, value)?.selected === true, has: fieldText(field) };
    }
    if (isTickable(field)) {
      const has = String(field.matches(":checked, [aria-checked=true]"));
      return { same: has === value, has };
    }
    if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
      const wanted = field.type === "color" ? value.toLowerCase() : value.replace(/\r\n?/g, "\n");
      return { same: field.value === wanted, has: fieldText(field) };
    }
    return { same: ownText(field) === plain(value), has: ownText(field) };
  },

  /** @param {number} index */
  fileField(index) {
    const field = fieldAt(index);
    if (!(field instanceof HTMLInputElement) || field.type !== "file") return {};
    return { index: keep(field), many: field.multiple, disabled: isDisabled(field) };
  },
};
