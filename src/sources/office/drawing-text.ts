import { type Relation, relationId } from '../archive/relations.js';
import { attribute, childOf, childrenOf, type Element, textOf } from '../archive/xml.js';
import { officeMath } from './equations.js';
import { contentOf } from './package.js';
import { equation, type Look, Runs } from './runs.js';
import { inFont } from './symbols.js';

/** What a field holds until a program fills it in, such as `<number>` or `‹#›`. */
const FIELD_NAME = /^[<‹].*[>›]$/;

/** A paragraph of a slide, a chart or SmartArt. `defaults` are the run properties that it inherits, nearest first. */
export function drawingRuns(paragraph: Element, relations?: Map<string, Relation>, defaults: Element[] = []): Runs {
  const runs = new Runs();
  for (const child of contentOf(paragraph)) {
    if (child.name === 'br') runs.add('\n');
    if (child.name === 'm') runs.addMark(equation(childrenOf(child).map(officeMath).join('')));
    if (child.name !== 'r' && child.name !== 'fld') continue;
    if (child.name === 'fld' && FIELD_NAME.test(textOf(childOf(child, 't')))) continue;
    const own = childOf(child, 'rPr');
    const setting = (name: string) =>
      attribute(
        [own, ...defaults].find((one) => attribute(one, name)),
        name,
      );
    const baseline = Number.parseFloat(setting('baseline') ?? '0');
    const look: Look = {
      isStruck: (setting('strike') ?? 'noStrike') !== 'noStrike',
      position: baseline > 0 ? 'raised' : baseline < 0 ? 'lowered' : undefined,
      link: linkOf(own, relations),
    };
    const fontOf = (name: string) => attribute(childOf(own, name), 'typeface');
    const text = inFont(textOf(childOf(child, 't')), fontOf('sym'), { isPrivateOnly: true });
    runs.add(inFont(text, fontOf('latin')), look);
  }
  return runs;
}

/** The address that a click leads to, if it is outside the file. */
export function linkOf(holder: Element | undefined, relations?: Map<string, Relation>): string | undefined {
  const click = childOf(holder, 'hlinkClick');
  const relation = click && relations?.get(relationId(click));
  return relation?.isExternal ? relation.target : undefined;
}

/** A body of text that has no lists. */
export function drawingText(body: Element | undefined): string {
  return childrenOf(body, 'p')
    .flatMap((paragraph) => drawingRuns(paragraph).text || [])
    .join('\n');
}
