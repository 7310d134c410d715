import { useEffect, useRef, useState } from 'preact/hooks';
import type { Uploaded } from '../job/protocol.js';
import type { Act, ActInput, ActResult, Read, Replies, SentQuery } from '../protocol.js';
import { words } from './words/frame.js';

const token = new URLSearchParams(location.search).get('token') ?? '';
const changes = new EventTarget();

export function addressOf(path: string, query: object = {}): string {
  const fields = Object.entries({ ...query, token }).filter(([, value]) => value !== undefined);
  return `${path}?${new URLSearchParams(fields)}`;
}

class Unreachable extends Error {}

async function ask<T>(address: string, init?: RequestInit): Promise<T> {
  const response = await fetch(address, init).catch(() => undefined);
  if (!response || response.status === 403) throw new Unreachable(words.unreachable);
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

export function act<Name extends Act>(name: Name, input: ActInput<Name>): Promise<ActResult> {
  const headers = { 'content-type': 'application/json' };
  return ask(addressOf(`act/${name}`), { method: 'POST', headers, body: JSON.stringify(input) });
}

export function upload(file: File): Promise<Uploaded> {
  return ask(addressOf('upload', { name: file.name }), { method: 'POST', body: file });
}

/**
 * Subscribes to changes, and says whether it is connected. A hidden tab disconnects, since browsers limit connections.
 */
export function useConnection(): boolean {
  const [isLost, setLost] = useState(false);
  useEffect(() => {
    let source: EventSource | undefined;
    const connect = (): void => {
      source?.close();
      if (document.hidden) return;
      source = new EventSource(addressOf('changes'));
      source.onerror = () => setLost(true);
      source.onmessage = () => {
        setLost(false);
        changes.dispatchEvent(new Event('change'));
      };
    };
    connect();
    document.addEventListener('visibilitychange', connect);
  }, []);
  return !isLost;
}

export interface ReadResult<T> {
  data?: T;
  error?: string;
}

/**
 * Fetches again when the board changes or, if `version` is given, when that does. After each fetch it pauses for as
 * long as the fetch took, so a slow read cannot keep the server busy.
 */
export function useRead<Name extends Read>(
  name: Name,
  query: SentQuery<Name>,
  version?: string,
): ReadResult<Replies[Name]> {
  const address = addressOf(`read/${name}`, query);
  // Until the next page is there the last one stays, and with it the buttons that have the focus.
  const subject = addressOf(`read/${name}`, { ...query, page: undefined });
  const [latest, setLatest] = useState<ReadResult<Replies[Name]> & { subject?: string }>({});
  const reread = useRef<() => void>(() => {});

  useEffect(() => {
    let [isWanted, isReading, isOver] = [false, false, false];
    const read = async (): Promise<void> => {
      isWanted = true;
      if (isReading) return;
      for (isReading = true; isWanted && !isOver; ) {
        isWanted = false;
        const startedAt = performance.now();
        const reading = await ask<Replies[Name]>(address).then(
          (data) => ({ data }),
          // If the server is gone, the last data stays on the page.
          (error: Error) => (error instanceof Unreachable ? undefined : { error: error.message }),
        );
        if (reading && !isOver) setLatest({ ...reading, subject });
        await new Promise((resolve) => setTimeout(resolve, performance.now() - startedAt));
      }
      isReading = false;
    };
    reread.current = () => void read();
    return () => {
      isOver = true;
    };
  }, [address]);

  useEffect(() => {
    const { current } = reread;
    current();
    if (version === undefined) changes.addEventListener('change', current);
    return () => changes.removeEventListener('change', current);
  }, [address, version]);

  return latest.subject === subject ? latest : {};
}
