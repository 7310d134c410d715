import type { ComponentChildren, JSX } from 'preact';
import type { Marked } from '../../../results/marking.js';
import type { Passage } from '../../../views/answer/passage.js';
import { linkOf } from '../markdown.js';
import { Shape } from '../marks.js';
import { words } from '../words/evidence.js';

const marked = (text: Marked): (string | JSX.Element)[] =>
  text.map((piece, index) => (index % 2 ? <mark key={index}>{piece}</mark> : piece));

export const hasMark = ({ row, excerpts }: Passage): boolean => (row ?? excerpts).some(({ text }) => text.length > 1);

/** A stretch of a source with its words marked, or why there is none. */
export function PassageView({ passage }: { passage: Passage }): JSX.Element {
  const { location, standing, problem, row, excerpts, unfound } = passage;
  const warning = (row ? words.ofRow : words.ofText)[standing];
  return (
    <>
      {warning && <Warning text={`${warning} ${problem ?? ''}`} />}
      {unfound.map((quote) => (
        <Warning key={quote} text={words.unfound(quote)} />
      ))}
      {row && (
        <dl class="passage" aria-label={words.row}>
          {row.map(({ column, text }) => (
            <div key={column}>
              <dt>{column}</dt>
              <dd>{marked(text)}</dd>
            </div>
          ))}
        </dl>
      )}
      {excerpts.length > 0 && !hasMark(passage) && <p class="quiet">{words.nothingMarked}</p>}
      {excerpts.map(({ place, text }, index) => (
        <figure key={index} class="passage">
          {place && <figcaption class="quiet">{place}</figcaption>}
          <blockquote>{marked(text)}</blockquote>
        </figure>
      ))}
      <p class="quiet name">{linkOf(location, [location])}</p>
    </>
  );
}

/** A dialog's content. It takes the focus, so that the keyboard scrolls it and Tab goes on to its controls. */
export function Evidence({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: as above
    <div class="stack evidence" tabIndex={0}>
      {children}
    </div>
  );
}

export function Warning({ text }: { text: string }): JSX.Element {
  return (
    <p class="warning">
      <Shape state="need_user" />
      {text}
    </p>
  );
}
