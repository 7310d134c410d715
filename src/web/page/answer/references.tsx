import type { ComponentChild, JSX } from 'preact';
import type { CitedText } from '../../../views/answer/answer-page.js';
import type { ShownReference } from '../../../views/answer/references.js';
import { useRead } from '../api.js';
import { openDialog } from '../dialog.js';
import { Loaded } from '../frame.js';
import { Markdown } from '../markdown.js';
import { words } from '../words/answer.js';
import { Evidence, PassageView } from './passage.js';

const NUMBERS = /(\[\d+(?:, ?\d+)*(?:, …)?\])/;

interface ReferenceProps {
  project: string;
  reference: ShownReference;
  /** Only what this item quotes is marked. */
  item?: string;
}

/** Opens the passage that a reference stands for. */
export function ReferenceButton({ children, ...props }: ReferenceProps & { children: ComponentChild }): JSX.Element {
  const { name, location } = props.reference;
  return (
    <button
      type="button"
      class="plain reference"
      title={location}
      onClick={() => openDialog(name, <ReferencePassage {...props} />, words.close)}
    >
      {children}
    </button>
  );
}

function ReferencePassage({ project, reference: { source, place, location }, item }: ReferenceProps): JSX.Element {
  return (
    <Evidence>
      <Loaded reading={useRead('passage', { project, source, place, item }, 'once')}>
        {(passage) => <PassageView passage={{ ...passage, location }} />}
      </Loaded>
    </Evidence>
  );
}

/** Markdown in which each reference's number can be chosen. */
export function Cited({ project, cited: { text, references } }: { project: string; cited: CitedText }): JSX.Element {
  const numbered = (piece: string): ComponentChild => {
    const reference = references.find(({ number }) => String(number) === piece);
    return reference ? (
      <ReferenceButton project={project} reference={reference}>
        {piece}
      </ReferenceButton>
    ) : (
      piece
    );
  };
  const plain = (run: string): ComponentChild =>
    run.split(NUMBERS).map((part, index) => (index % 2 ? part.split(/(\d+)/).map(numbered) : part));
  return <Markdown key={references.map(({ source, place }) => source + place).join()} text={text} plain={plain} />;
}
