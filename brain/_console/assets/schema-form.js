// A form from a JSON Schema. Each editor is `{ element, read }`, and `read` gives undefined for "left out".

import { Problem, parseTyped } from "./api.js";
import { h, replace } from "./dom.js";
import { button, field, select } from "./widgets.js";

const NUMERAL = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

export function schemaForm(schema) {
  const fields = objectEditor(resolved(schema, schema), schema, "");
  const text = h("textarea.mono", { rows: 8, spellcheck: "false", "aria-label": "Payload as JSON" });
  const holder = h("div", fields.element);
  const toggle = button(
    "Edit as JSON",
    () => {
      if (!text.isConnected && !text.value) text.value = JSON.stringify(draft(fields), null, 2);
      toggle.textContent = text.isConnected ? "Edit as JSON" : "Use the form";
      replace(holder, text.isConnected ? fields.element : text);
    },
    { kind: "quiet", small: true },
  );
  return {
    element: h("div.stack.schema-form", holder, toggle),
    read: () => (text.isConnected ? readJson(text.value, "The payload") : fields.read()),
  };
}

export function readJson(text, what) {
  try {
    return text.trim() ? parseTyped(text) : undefined;
  } catch (error) {
    if (error instanceof Problem) throw error;
    throw new Problem({ reason: `${what} is not JSON: ${error.message}.`, fix: 'Text needs quotes, as in "yes".' });
  }
}

function draft(editor) {
  try {
    return editor.read();
  } catch {
    return {};
  }
}

/** Follows references, and takes the null out of an optional type. */
function resolved(schema, root) {
  const { $ref, anyOf, ...rest } = schema;
  if ($ref) return { ...resolved(root.$defs[$ref.split("/").pop()], root), ...rest };
  const others = anyOf?.filter((each) => each.type !== "null");
  return others?.length === 1 ? { ...resolved(others[0], root), ...rest, nullable: anyOf.length > 1 } : rest;
}

function editorOf(given, root, label, path, isRequired) {
  const schema = resolved(given, root);
  const mayBeEmpty = !isRequired || schema.nullable;
  const editor = schema.properties ? nestedEditor : schema.type === "array" && schema.items ? listEditor : plainEditor;
  const { element, read } = editor(schema, root, label, path, mayBeEmpty);
  return { element, read: () => read() ?? (isRequired ? null : undefined) };
}

function objectEditor(schema, root, path) {
  const editors = Object.entries(schema.properties ?? {}).map(([name, each]) => [
    name,
    editorOf(each, root, name, path ? `${path}.${name}` : name, schema.required?.includes(name)),
  ]);
  return {
    element: editors.length
      ? h(
          "div.stack",
          editors.map(([, each]) => each.element),
        )
      : h("p.muted", "It has no fields."),
    read: () => Object.fromEntries(editors.map(([name, each]) => [name, each.read()])),
  };
}

/** An optional part is built only on request, since a model may hold itself. */
function nestedEditor(schema, root, label, path, mayBeEmpty) {
  let inner = null;
  const holder = h("div");
  const show = (isShown) => {
    inner = isShown ? objectEditor(schema, root, path) : null;
    replace(holder, inner?.element);
    toggle.textContent = isShown ? `Leave out ${label}` : `Set ${label}`;
  };
  const toggle = button("", () => show(!inner), { small: true, hidden: !mayBeEmpty });
  show(!mayBeEmpty);
  return { element: h("fieldset.stack", h("legend", label), holder, toggle), read: () => inner?.read() };
}

function listEditor(schema, root, label, path, mayBeEmpty) {
  const items = new Set(),
    holder = h("div.stack");
  const add = () => {
    const item = editorOf(schema.items, root, "item", path, true);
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
  const adder = button(`Add to ${label}`, add, { small: true });
  return {
    element: h(
      "fieldset.stack",
      h("legend", label),
      schema.description && h("small.muted", schema.description),
      holder,
      adder,
    ),
    read: () => (items.size || !mayBeEmpty ? [...items].map((item) => item.read()) : undefined),
  };
}

function plainEditor(schema, root, label, path, mayBeEmpty) {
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
    kind = schema.format ?? schema.type ?? "JSON";
  if (choices) {
    const none = mayBeEmpty ? [["", placeholder ? `${placeholder} (default)` : "none"]] : [];
    input = select([...none, ...choices.map((each, index) => [String(index), String(each)])]);
    parse = (index) => choices[index];
    kind = "choice";
  } else if (schema.type === "integer" || schema.type === "number") {
    input = typed();
    parse = (text) => {
      if (NUMERAL.test(text.trim())) return parseTyped(text);
      throw new Problem({ reason: `${path} must be a number, such as 12 or 0.5.` });
    };
  } else if (schema.format === "date-time") {
    input = typed({ type: "datetime-local", step: 1 });
    parse = (text) => new Date(text).toISOString();
    kind = "local time";
  } else if (schema.type === "string") {
    input = h("textarea", { rows: 1, placeholder });
    parse = (text) => text;
  } else {
    input = h("textarea.mono", { rows: 2, placeholder, required: !mayBeEmpty, spellcheck: "false" });
    parse = (text) => readJson(text, path);
    kind = "JSON";
  }
  input.name = path;
  const title = [h("span.mono", label), h("span.kind", mayBeEmpty ? `${kind}, optional` : kind)];
  return {
    element: field(title, input, schema.description),
    read: () => (input.value === "" && mayBeEmpty ? undefined : parse(input.value)),
  };
}
