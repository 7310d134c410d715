import markdownIt, { type Token } from 'markdown-it';
import { type ComponentChild, h, type JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { words } from './words/files.js';

const MAX_DEPTH = 20;

// HTML in the text stays text. The tokens become elements one by one, so no string is ever parsed as markup.
const parser = markdownIt({ html: false, maxNesting: MAX_DEPTH });

const PLAIN_TAGS = new Set('p blockquote ul ol li table thead tbody tr th td em strong s'.split(' '));
const FOLLOWABLE = /^(https?:\/\/|mailto:).{1,2000}$/i;

/** Draws a run of plain words. */
type Plain = (words: string) => ComponentChild;

/** What a model or a web page wrote. It loads nothing: an image is only a link. */
export function Markdown({ text, plain = (words) => words }: { text: string; plain?: Plain }): JSX.Element {
  return useMemo(() => <div class="markdown">{elementsOf(parser.parse(text, {}), plain)}</div>, [text]);
}

function elementsOf(tokens: Token[], plain: Plain): ComponentChild[] {
  const open: { token: Token; siblings: ComponentChild[] }[] = [];
  let children: ComponentChild[] = [];
  let depth = 0;
  for (const token of tokens) {
    depth += token.nesting;
    if (token.nesting === 0) children.push(leafOf(token, plain));
    // The parser lets emphasis nest without end, which would overflow the stack when it is drawn.
    else if (Math.max(depth, depth - token.nesting) > MAX_DEPTH) continue;
    else if (token.nesting === 1) {
      open.push({ token, siblings: children });
      children = [];
    } else {
      const { token: opening, siblings } = open.pop() as (typeof open)[number];
      siblings.push(parentOf(opening, children));
      children = siblings;
    }
  }
  return children;
}

function parentOf(token: Token, children: ComponentChild[]): ComponentChild {
  const { tag, hidden } = token;
  if (tag === 'a') return linkOf(String(token.attrGet('href')), children);
  // Below the page's own headings.
  if (/^h\d$/.test(tag)) return h(tag === 'h1' ? 'h4' : 'h5', null, children);
  if (tag === 'ol') return <ol start={Number(token.attrGet('start') ?? 1)}>{children}</ol>;
  return PLAIN_TAGS.has(tag) && !hidden ? h(tag, null, children) : children;
}

function leafOf(token: Token, plain: Plain): ComponentChild {
  switch (token.type) {
    case 'inline':
      return elementsOf(token.children ?? [], plain);
    case 'text':
      return plain(token.content);
    case 'image':
      return linkOf(String(token.attrGet('src')), [words.image(token.content)]);
    case 'code_inline':
      return <code>{token.content}</code>;
    case 'fence':
    case 'code_block':
      return <pre>{token.content}</pre>;
    case 'softbreak':
    case 'hardbreak':
      return <br />;
    case 'hr':
      return <hr />;
    default:
      return token.content;
  }
}

/** Plain text, unless it leads to a web page or a mailbox. */
export function linkOf(address: string, children: ComponentChild[]): ComponentChild {
  if (!FOLLOWABLE.test(address)) return children;
  return (
    <a href={address} title={address} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}
