import type { ComponentChildren, JSX } from 'preact';
import type { ReadResult } from './api.js';
import { linkTo, type PageRoute } from './route.js';
import { words } from './words/frame.js';

export function Loaded<T>(props: { reading: ReadResult<T>; children: (data: T) => JSX.Element }): JSX.Element {
  const { data, error } = props.reading;
  if (data !== undefined) return props.children(data);
  return <p class={error ? 'empty' : 'empty loading'}>{error ?? words.reading}</p>;
}

export function Tabs(props: { route: PageRoute; tabs: Record<string, string>; current: string }): JSX.Element {
  return (
    <nav class="tabs" aria-label={words.views}>
      {Object.entries(props.tabs).map(([tab, title]) => (
        <a key={tab} href={linkTo({ ...props.route, tab })} aria-current={tab === props.current ? 'page' : undefined}>
          {title}
        </a>
      ))}
    </nav>
  );
}

export function Facts({ children }: { children: ComponentChildren[] }): JSX.Element {
  return <p class="facts">{children.flat().map((fact, index) => (fact ? <span key={index}>{fact}</span> : null))}</p>;
}
