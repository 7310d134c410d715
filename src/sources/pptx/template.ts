import { targetOf } from '../archive/relations.js';
import { attribute, childOf, childrenOf, type Element, rootOf } from '../archive/xml.js';
import { contentOf, type Part, partOf } from '../office/package.js';

/** A slide, its layout or their master. */
export interface Sheet extends Part {
  root: Element;
}

/** A layout or a master, from which a slide's placeholders take their positions and bullets. */
export interface Template extends Sheet {
  byIndex: Map<string, Element>;
  byType: Map<string, Element>;
  /** Its own text has been given with a slide. */
  isShown: boolean;
}

export async function sheetOf({ archive }: Part, name: string): Promise<Sheet> {
  return { ...(await partOf(archive, name)), root: await rootOf(archive, name) };
}

export const shapesOf = ({ root }: Sheet): Element[] => contentOf(childOf(root, 'cSld', 'spTree'));

/** The properties that every kind of shape has, under a name of that kind. */
export const identityOf = (shape: Element): Element | undefined =>
  childrenOf(shape).find(({ name }) => name.startsWith('nv'));

const placeholderOf = (shape: Element): Element | undefined => childOf(identityOf(shape), 'nvPr', 'ph');

/** Such as `title`, `body` or `ftr`, as the master names it. */
export function roleOf(shape: Element): string | undefined {
  const placeholder = placeholderOf(shape);
  const type = attribute(placeholder, 'type') ?? 'body';
  if (!placeholder) return undefined;
  return type === 'ctrTitle' ? 'title' : /^(?:title|ftr|hdr|dt|sldNum|sldImg)$/.test(type) ? type : 'body';
}

export class Templates {
  private readonly known = new Map<string, Template>();

  /** A slide's layout and then its master. */
  async of(slide: Sheet): Promise<Template[]> {
    const layout = await this.linked(slide, 'slideLayout');
    const master = layout && (await this.linked(layout, 'slideMaster'));
    return [layout, master].filter((one) => one !== undefined);
  }

  private async linked(from: Part, kind: string): Promise<Template | undefined> {
    const name = targetOf(from.relations, kind);
    if (!name || !from.archive.has(name)) return undefined;
    const known = this.known.get(name);
    if (known) return known;
    const template: Template = {
      ...(await sheetOf(from, name)),
      byIndex: new Map(),
      byType: new Map(),
      isShown: false,
    };
    for (const shape of shapesOf(template).reverse()) {
      const [role, index] = [roleOf(shape), attribute(placeholderOf(shape), 'idx')];
      if (role) template.byType.set(role, shape);
      if (index !== undefined && kind === 'slideLayout') template.byIndex.set(index, shape);
    }
    this.known.set(name, template);
    return template;
  }
}

/** The shape, and then the placeholders that it inherits from. */
export function ancestryOf(shape: Element, templates: Template[]): Element[] {
  const [role, index = ''] = [roleOf(shape), attribute(placeholderOf(shape), 'idx')];
  return [
    shape,
    ...(role ? templates.flatMap(({ byIndex, byType }) => byIndex.get(index) ?? byType.get(role) ?? []) : []),
  ];
}

/** The lists of paragraph settings that a shape's text takes after, nearest first. */
export function listStylesOf(shape: Element, templates: Template[]): Element[] {
  const role = roleOf(shape);
  const name = role === 'title' || role === 'body' ? `${role}Style` : 'otherStyle';
  return [
    ...ancestryOf(shape, templates).map((one) => childOf(one, 'txBody', 'lstStyle')),
    role ? childOf(templates.at(-1)?.root, 'txStyles', name) : undefined,
  ].filter((one) => one !== undefined);
}
