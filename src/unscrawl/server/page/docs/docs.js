// Lists the endpoints of the OpenAPI document, with no library and so with no network.

const spec = await (await fetch("../openapi.json")).json();

function element(name, ...children) {
  const node = document.createElement(name);
  node.append(...children);
  return node;
}

const resolved = (schema) => (schema?.$ref ? spec.components.schemas[schema.$ref.split("/").pop()] : schema) ?? {};
const kind = (schema) => schema.type ?? schema.anyOf?.[0].type ?? "";

function fields(title, entries) {
  const rows = entries.flatMap(([name, schema]) =>
    [element("dt", name), element("dd", [kind(schema), schema.description].filter(Boolean).join(". "))]);
  return rows.length ? [element("strong", title), element("dl", ...rows)] : [];
}

for (const [path, { post }] of Object.entries(spec.paths)) {
  const properties = (body) => Object.entries(resolved(body?.schema).properties ?? {});
  const card = element(
    "section",
    element("h2", `POST ${path}`),
    element("p", post.description, " ", post.requestBody.description ?? ""),
    ...fields("Query", (post.parameters ?? []).map(({ name, schema }) => [name, schema])),
    ...Object.entries(post.requestBody.content).flatMap(([type, body]) => fields(type, properties(body))),
    ...fields("Answer", properties(post.responses[200].content?.["application/json"])),
  );
  card.className = "card";
  document.querySelector("main").append(card);
}
