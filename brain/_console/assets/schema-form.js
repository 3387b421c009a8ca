// A form from a JSON Schema. An editor is made with a value, and is `{ element, read }`. Undefined is "left out".

import { Problem, parseTyped } from "./api.js";
import { h, replace } from "./dom.js";
import { localTime } from "./format.js";
import { button, field, select } from "./widgets.js";

const NUMERAL = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

/** `value` is what it starts with. The form and its JSON each take over what the other holds. */
export function schemaForm(schema, value = {}) {
  const text = h("textarea.mono", { rows: 8, spellcheck: "false", "aria-label": "Payload as JSON" });
  const holder = h("div");
  let fields = null;
  const showJson = (given) => {
    [fields, text.value, toggle.textContent] = [null, JSON.stringify(given, null, 2), "Use the form"];
    replace(holder, text);
  };
  /** Returns false if the form would not give the value back as it is. */
  const showForm = (given) => {
    const made = isObject(given) && objectEditor(resolved(schema, schema), schema, "", given);
    if (!made || !holds(draft(made), given)) return false;
    [fields, toggle.textContent] = [made, "Edit as JSON"];
    replace(holder, fields.element);
    return true;
  };
  const read = () => (fields ? fields.read() : readJson(text.value, "The payload"));
  const change = () => {
    if (fields) showJson(draft(fields));
    else if (!showForm(read() ?? {}))
      throw new Problem({ reason: "The form cannot show all of this JSON.", fix: "Send it from here, or change it." });
  };
  const toggle = button("", change, { kind: "quiet", small: true, repeats: true });
  if (!showForm(value)) showJson(value);
  return {
    element: h("div.stack.schema-form", holder, toggle),
    read,
    /** What it holds so far, right or wrong. */
    draft() {
      try {
        return fields ? draft(fields) : read();
      } catch {
        return {};
      }
    },
  };
}

/**
 * Parses typed JSON. Here and in `schemaForm`, a number that JavaScript would write differently, such as `1.10`, is
 * sent as it was typed. A browser without `JSON.rawJSON` refuses to send it.
 */
export function readJson(text, what) {
  try {
    return text.trim() ? parseTyped(text) : undefined;
  } catch (error) {
    if (error instanceof Problem) throw error;
    throw new Problem({ reason: `${what} is not JSON: ${error.message}.`, fix: 'Text needs quotes, as in "yes".' });
  }
}

/** With the text of a field in place of a value that it cannot give. */
function draft(editor) {
  return editor.read(true);
}

function isObject(value) {
  return value?.constructor === Object;
}

function holds(found, wanted) {
  if (wanted === undefined) return true;
  if (isObject(wanted)) return isObject(found) && Object.keys(wanted).every((name) => holds(found[name], wanted[name]));
  if (Array.isArray(wanted)) return found?.length === wanted.length && wanted.every((each, i) => holds(found[i], each));
  return JSON.stringify(found) === JSON.stringify(wanted);
}

/** Follows references, and takes the null out of an optional type. */
function resolved(schema, root) {
  const { $ref, anyOf, ...rest } = schema;
  if ($ref) return { ...resolved(root.$defs[$ref.split("/").pop()], root), ...rest };
  const others = anyOf?.filter((each) => each.type !== "null");
  return others?.length === 1 ? { ...resolved(others[0], root), ...rest, nullable: anyOf.length > 1 } : rest;
}

function editorOf(given, root, label, path, isRequired, value) {
  const schema = resolved(given, root);
  const mayBeEmpty = !isRequired || schema.nullable;
  const editor = schema.properties ? nestedEditor : schema.type === "array" && schema.items ? listEditor : plainEditor;
  const { element, read } = editor(schema, root, label, path, mayBeEmpty, value ?? undefined);
  // What an empty field stands for: a null or an empty list that was given stays one.
  const none = Array.isArray(value) && !value.length ? value : isRequired || value === null ? null : undefined;
  return { element, read: (isDraft) => read(isDraft) ?? none };
}

function objectEditor(schema, root, path, value = {}) {
  const editors = Object.entries(schema.properties ?? {}).map(([name, each]) => [
    name,
    editorOf(each, root, name, path ? `${path}.${name}` : name, schema.required?.includes(name), value[name]),
  ]);
  return {
    element: editors.length
      ? h(
          "div.stack",
          editors.map(([, each]) => each.element),
        )
      : h("p.muted", "It has no fields."),
    read: (isDraft) => Object.fromEntries(editors.map(([name, each]) => [name, each.read(isDraft)])),
  };
}

/** An optional part is built only on request, since a model may hold itself. */
function nestedEditor(schema, root, label, path, mayBeEmpty, value) {
  let inner = null;
  const holder = h("div");
  const show = (isShown) => {
    inner = isShown ? objectEditor(schema, root, path, value) : null;
    replace(holder, inner?.element);
    toggle.textContent = isShown ? `Leave out ${label}` : `Set ${label}`;
  };
  const toggle = button("", () => show(!inner), { small: true, repeats: true, hidden: !mayBeEmpty });
  show(!mayBeEmpty || value !== undefined);
  return { element: h("fieldset.stack", h("legend", label), holder, toggle), read: (isDraft) => inner?.read(isDraft) };
}

function listEditor(schema, root, label, path, mayBeEmpty, value) {
  const items = new Set(),
    holder = h("div.stack");
  const add = (each) => {
    const item = editorOf(schema.items, root, "item", path, true, each);
    const remove = () => {
      items.delete(item);
      row.remove();
      adder.focus();
    };
    const row = h("div.item", item.element, button("Remove", remove, { kind: "quiet", small: true }));
    items.add(item);
    holder.append(row);
    row.querySelector("input, select, textarea")?.focus();
  };
  const adder = button(`Add to ${label}`, () => add(), { small: true, repeats: true });
  if (Array.isArray(value)) value.forEach((each) => add(each));
  return {
    element: h(
      "fieldset.stack",
      h("legend", label),
      schema.description && h("small.muted", schema.description),
      holder,
      adder,
    ),
    read: (isDraft) => (items.size || !mayBeEmpty ? [...items].map((item) => item.read(isDraft)) : undefined),
  };
}

function plainEditor(schema, root, label, path, mayBeEmpty, value) {
  const placeholder =
    schema.default == null
      ? null
      : typeof schema.default === "string"
        ? schema.default
        : JSON.stringify(schema.default);
  const choices =
    schema.enum ?? ("const" in schema ? [schema.const] : schema.type === "boolean" ? [false, true] : null);
  const typed = (attributes) => h("input", { placeholder, required: !mayBeEmpty, autocomplete: "off", ...attributes });
  let input,
    parse,
    write = String,
    kind = schema.format ?? schema.type ?? "JSON";
  if (choices) {
    const none = mayBeEmpty ? [["", placeholder ? `${placeholder} (default)` : "none"]] : [];
    input = select([...none, ...choices.map((each, index) => [String(index), String(each)])]);
    parse = (index) => choices[index];
    write = (each) => String(choices.indexOf(each));
    kind = "choice";
  } else if (schema.type === "integer" || schema.type === "number") {
    input = typed();
    parse = (text) => {
      if (NUMERAL.test(text.trim())) return parseTyped(text);
      throw new Problem({ reason: `${path} must be a number, such as 12 or 0.5.` });
    };
  } else if (schema.anyOf?.flatMap(({ type }) => (type === "null" ? [] : type)).join() === "number,string") {
    // Pydantic describes a Decimal so.
    input = typed();
    parse = (text) => (typeof value !== "string" && NUMERAL.test(text.trim()) ? parseTyped(text) : text);
    kind = "number or text";
  } else if (schema.format === "date-time") {
    input = typed({ type: "datetime-local", step: 1 });
    parse = (text) => new Date(text).toISOString();
    write = (each) => (Number.isNaN(Date.parse(each)) ? "" : localTime(each).replace(" ", "T"));
    kind = "local time";
  } else if (schema.type === "string") {
    input = h("textarea", { rows: 1, placeholder });
    parse = (text) => text;
  } else {
    input = h("textarea.mono", { rows: 2, placeholder, required: !mayBeEmpty, spellcheck: "false" });
    parse = (text) => readJson(text, path);
    write = JSON.stringify;
    kind = "JSON";
  }
  input.name = path;
  if (value !== undefined) input.value = write(value);
  const written = input.value;
  const read = (isDraft) => {
    // A time that was given stays as it was spelt, and an empty text stays one.
    if (input.value === written && typeof value === "string" && (kind === "local time" ? written : value === ""))
      return value;
    if (input.value === "" && (mayBeEmpty || (isDraft && schema.type !== "string"))) return undefined;
    try {
      return parse(input.value);
    } catch (error) {
      if (isDraft) return input.value;
      throw error;
    }
  };
  const title = [h("span.mono", label), h("span.kind", mayBeEmpty ? `${kind}, optional` : kind)];
  return { element: field(title, input, schema.description), read };
}
