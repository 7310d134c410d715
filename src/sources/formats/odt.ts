import { t } from '../../system/language.js';
import {
  attribute,
  childOf,
  childrenOf,
  descendantsOf,
  type Element,
  eachElement,
  rootOf,
  textOf,
} from '../archive/xml.js';
import { type Archive, damaged, encrypted } from '../archive/zip.js';
import { OpenFile } from '../odt/file.js';
import { isHiddenSection, Story } from '../odt/story.js';
import { Styles } from '../odt/styles.js';
import { isLaidOut } from '../office/flow.js';
import { openOffice } from '../office/package.js';
import type { Reader } from '../reader.js';

export const odtDocument: Reader = async (bytes, context) => {
  const { archive } = await openOffice(bytes, '.odt');
  const manifest = await optionalRoot(archive, 'META-INF/manifest.xml');
  if (descendantsOf(manifest, 'encryption-data').length > 0) throw new Error(encrypted());
  const file = new OpenFile(archive, manifest, context);
  const shared = await optionalRoot(archive, 'styles.xml');
  await readBody(file, shared);
  readMargins(file, shared);
  // The text does not depend on the parts that this reads.
  return file.flow.finish(await hasTruePages(file).catch(() => false));
};

async function hasTruePages({ archive, flow, characters }: OpenFile): Promise<boolean> {
  if (flow.pages === 1) return false;
  // LibreOffice lays a file out only in a window. Without one it still writes breaks and a count, which agree and are wrong.
  const settings = descendantsOf(await optionalRoot(archive, 'settings.xml'), 'config-item');
  const wasShown = Number(textOf(settings.find((item) => attribute(item, 'name') === 'ViewAreaWidth'))) > 0;
  const counts = childOf(await optionalRoot(archive, 'meta.xml'), 'meta', 'document-statistic');
  const stated = (name: string): number => Number(attribute(counts, `${name}-count`));
  return wasShown && isLaidOut({ pages: stated('page'), characters: stated('character') }, flow.pages, characters);
}

async function optionalRoot(archive: Archive, part: string): Promise<Element | undefined> {
  return archive.has(part) ? rootOf(archive, part) : undefined;
}

async function readBody(file: OpenFile, shared: Element | undefined): Promise<void> {
  const styles = new Styles();
  styles.add(childOf(shared, 'styles'));
  const story = new Story(file, styles, 'body');
  let hasText = false;
  await eachElement(
    file.archive,
    'content.xml',
    (element, parents) => {
      hasText ||= element.name === 'text' && parents[1] === 'body';
      if (parents.length === 1) return element.name === 'automatic-styles';
      // A section may be most of the file.
      return parents[2] === 'text' && (element.name !== 'section' || isHiddenSection(element));
    },
    (element) => (element.name === 'automatic-styles' ? styles.add(element) : file.flow.add(story.blocks([element]))),
  );
  if (!hasText) throw damaged(t`content.xml has no text`);
}

function readMargins(file: OpenFile, shared: Element | undefined): void {
  const styles = new Styles();
  styles.add(childOf(shared, 'styles'));
  styles.add(childOf(shared, 'automatic-styles'));
  const all = childrenOf(childOf(shared, 'master-styles'), 'master-page');
  const masters = new Map(all.map((master) => [attribute(master, 'name'), master]));
  for (const name of file.masters) {
    const master = masters.get(name) ?? (name === 'Standard' ? all[0] : undefined);
    const next = attribute(master, 'next-style-name');
    if (next) file.masters.add(next);
    for (const margin of childrenOf(master)) {
      const kind = (['header', 'footer'] as const).find((one) => margin.name.startsWith(one));
      if (kind && attribute(margin, 'display') !== 'false')
        file.flow.addMargin(kind, new Story(file, styles, 'margin').blocks(childrenOf(margin)));
    }
  }
}
