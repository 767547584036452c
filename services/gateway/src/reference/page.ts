import { ENDPOINTS, type EndpointId } from '@assay/api';
import { EXAMPLES } from './examples/requests.ts';
import { NOTICES, type OpenApiDocument } from './openapi.ts';
import { eventSection, VERIFYING } from './page/deliveries.ts';
import { schemaSection } from './page/fields.ts';
import { GUIDE } from './page/guide.ts';
import { card, escape, paragraph, type Section } from './page/html.ts';
import { operationSection } from './page/operations.ts';

type Chapter = [title: string, sections: Section[]];

/** A chapter per tag, in the order in which the examples can be run. */
function operationChapters(paths: OpenApiDocument['paths']): Chapter[] {
  const chapters = new Map<string, Section[]>();
  for (const id of Object.keys(EXAMPLES) as EndpointId[]) {
    const { path, method, tag } = ENDPOINTS[id];
    const operation = paths[path]?.[method.toLowerCase()];
    if (operation) chapters.set(tag, [...(chapters.get(tag) ?? []), operationSection(id, operation)]);
  }
  return [...chapters];
}

const chapter = ([title, sections]: Chapter) => `<h2>${title}</h2>${sections.map(card).join('')}`;

const links = ([heading, sections]: Chapter) =>
  `<div><h2>${heading}</h2>${sections.map(({ id, title }) => `<a href="#${id}">${escape(title)}</a>`).join('')}</div>`;

/** The OpenAPI document as one page, with no script and nothing from another host. */
export function referencePage({ info, paths, webhooks, components }: OpenApiDocument): string {
  const guide: Chapter = ['Getting started', GUIDE];
  const events = Object.entries(webhooks).map(([event, { post }]) => eventSection(event, post));
  const chapters: Chapter[] = [...operationChapters(paths), ['Deliveries', [VERIFYING, ...events]]];
  const schemas = Object.entries(components.schemas).map(schemaSection);

  return `<!doctype html><html lang="en"><head><meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1"><meta name="color-scheme" content="light dark">
    <title>${info.title}</title>
    <link rel="icon" href="/portal/assets/icon.svg"><link rel="stylesheet" href="/docs/style.css"></head><body>
    <header><span class="brand"><img src="/portal/assets/icon.svg" alt="" width="28" height="28">Assay</span>
      <nav aria-label="Site"><a href="#contents">Contents</a>
        <a href="/openapi.json">OpenAPI</a><a href="/portal">Portal</a></nav></header>
    <main>
      <div class="stack"><div class="page-title"><h1>${info.title}</h1>
        <p class="muted">Is this version safe? Ask about one, a batch or a whole project.</p></div>${chapter(guide)}</div>
      <nav id="contents" aria-label="Contents">${[guide, ...chapters].map(links).join('')}
        <div><h2>More</h2><a href="#schemas">Schemas</a></div></nav>
      <div class="stack">${chapters.map(chapter).join('')}
        <h2 id="schemas">Schemas</h2>${schemas.map(card).join('')}
        <footer class="muted">${paragraph(NOTICES)}</footer></div>
    </main></body></html>`;
}
