import { attribute, childrenOf, descendantsOf, type Element, textOf } from '../archive/xml.js';
import { checkbox } from '../markup.js';
import { isTrue } from '../office/package.js';
import { unfilled } from '../office/runs.js';

/** What each form control shows, by its id. A form lists them apart from the text, where only their shapes stand. */
export function addControls(form: Element, controls: Map<string | undefined, string>): void {
  for (const control of childrenOf(form)) {
    const id = attribute(control, 'id');
    if (control.name === 'form') addControls(control, controls);
    else if (id !== undefined) controls.set(id, shownBy(control));
  }
}

function shownBy(control: Element): string {
  const current = (name: string, of = control) => attribute(of, `current-${name}`) ?? attribute(of, name);
  const label = attribute(control, 'label') ?? '';
  switch (control.name) {
    case 'checkbox':
      return `${checkbox(current('state') === 'checked')} ${label}`.trim();
    case 'radio':
      return `${checkbox(isTrue(current('selected')))} ${label}`.trim();
    case 'listbox': {
      const options = childrenOf(control, 'option');
      const now = options.filter((option) => isTrue(attribute(option, 'current-selected')));
      const chosen = now.length > 0 ? now : options.filter((option) => isTrue(attribute(option, 'selected')));
      return chosen.map((option) => attribute(option, 'label') ?? textOf(option)).join(', ') || unfilled();
    }
    case 'password':
      return '[password]';
    case 'button':
    case 'fixed-text':
    case 'frame':
    case 'image':
    case 'image-frame':
      return label;
    default:
      return current('value') || childrenOf(control, 'p').map(textOf).join('\n') || unfilled();
  }
}

/** A checkbox or a list in the manner of Word's legacy forms. */
export function fieldmarkValue(mark: Element): string {
  const values = (name: string): (string | undefined)[] =>
    descendantsOf(mark, 'param').flatMap((one) => (attribute(one, 'name') === name ? attribute(one, 'value') : []));
  const type = attribute(mark, 'type') ?? '';
  if (type.endsWith('FORMCHECKBOX')) return checkbox(isTrue(values('Checkbox_Checked')[0]));
  if (!type.endsWith('FORMDROPDOWN')) return '';
  return values('Dropdown_ListEntry')[Number(values('Dropdown_Selected')[0])]?.trim() || unfilled();
}
