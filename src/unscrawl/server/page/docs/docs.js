// Lists the endpoints of the OpenAPI document, with no library and so with no network.

import { html } from "../dom.js";

/**
 * @typedef {object} Schema
 * @property {string} [$ref]
 * @property {string} [type]
 * @property {string} [description]
 * @property {Schema[]} [anyOf]
 * @property {Record<string, Schema>} [properties]
 *
 * @typedef {{ description?: string, content?: Record<string, { schema?: Schema }> }} Body
 * @typedef {{ description: string, parameters?: { name: string, schema: Schema }[],
 *   requestBody?: Body, responses: Record<string, Body>,
 *   "x-example": { request: string, answer: unknown } }} Operation
 */

/** @type {{ paths: Record<string, Record<string, Operation>>, components: { schemas: Record<string, Schema> } }} */
const spec = await (await fetch("../openapi.json")).json();

/** @param {Schema} [schema] @returns {[string, Schema][]} */
function propertiesOf(schema = {}) {
  if (schema.$ref)
    return propertiesOf(spec.components.schemas[schema.$ref.split("/").at(-1) ?? ""]);
  return schema.anyOf?.flatMap(propertiesOf) ?? Object.entries(schema.properties ?? {});
}

/** @param {string} title @param {[string, Schema][]} entries */
function fields(title, entries) {
  const rows = entries.flatMap(([name, { type, anyOf, description }]) => [
    html("dt", {}, name),
    html("dd", {}, [type ?? anyOf?.[0].type, description].filter(Boolean).join(". ")),
  ]);
  return rows.length
    ? [html("details", {}, html("summary", {}, title), html("dl", {}, ...rows))]
    : [];
}

/** With a short list on one line. @param {unknown} value */
const printed = (value) =>
  JSON.stringify(value, null, 2).replace(/\[[-\d.,\s]+\]/g, (list) =>
    list.replace(/\s+/g, "").replaceAll(",", ", "),
  );

/** @param {Operation["x-example"]} example */
function shown({ request, answer }) {
  const here = new URL("..", location.href).href;
  return [
    html("strong", {}, "Example"),
    html("pre", { className: "request" }, request.replace("http://127.0.0.1:8000/", here)),
    html("pre", { className: "answer" }, typeof answer === "string" ? answer : printed(answer)),
  ];
}

/** @param {string} title @param {Operation} operation */
function card(
  title,
  { description, parameters = [], requestBody, responses, "x-example": example },
) {
  const bodies = Object.entries(requestBody?.content ?? {});
  return html(
    "section",
    { className: "card" },
    html("h2", {}, title),
    html("p", {}, description, " ", requestBody?.description ?? ""),
    ...fields(
      "Parameters",
      parameters.map(({ name, schema }) => [name, schema]),
    ),
    ...bodies.flatMap(([type, { schema }]) => fields(`Body, as ${type}`, propertiesOf(schema))),
    ...fields("Answer", propertiesOf(responses[200].content?.["application/json"]?.schema)),
    ...shown(example),
  );
}

for (const [path, methods] of Object.entries(spec.paths)) {
  for (const [method, operation] of Object.entries(methods)) {
    document.querySelector("main")?.append(card(`${method.toUpperCase()} ${path}`, operation));
  }
}
