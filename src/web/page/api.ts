import { useEffect, useRef, useState } from 'preact/hooks';
import type { Act, Order, Outcome, Query, Read, Replies } from '../protocol.js';

const token = new URLSearchParams(location.search).get('token') ?? '';
const changes = new EventTarget();

export function addressOf(path: string, query: object = {}): string {
  const fields = Object.entries({ ...query, token }).filter(([, value]) => value !== undefined);
  return `${path}?${new URLSearchParams(fields)}`;
}

class Unreachable extends Error {}

async function ask<T>(address: string, init?: RequestInit): Promise<T> {
  const response = await fetch(address, init).catch(() => undefined);
  if (!response || response.status === 403) throw new Unreachable('The server of this page has ended.');
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

export function act<Name extends Act>(name: Name, order: Order<Name>): Promise<Outcome> {
  const headers = { 'content-type': 'application/json' };
  return ask(addressOf(`act/${name}`), { method: 'POST', headers, body: JSON.stringify(order) });
}

/** Keeps the reads up to date, and says whether it can. A hidden tab lets go, since a browser has few connections to give. */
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

export interface Reading<T> {
  data?: T;
  error?: string;
}

/**
 * Reads again after each change of the board or, if a `version` is given, of that. A read rests for as long as it took,
 * so a slow one cannot keep the server busy.
 */
export function useRead<Name extends Read>(name: Name, query: Query<Name>, version?: string): Reading<Replies[Name]> {
  const address = addressOf(`read/${name}`, query);
  const [latest, setLatest] = useState<Reading<Replies[Name]> & { address?: string }>({});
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
          // What was last read is still worth seeing.
          (error: Error) => (error instanceof Unreachable ? undefined : { error: error.message }),
        );
        if (reading && !isOver) setLatest({ ...reading, address });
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

  return latest.address === address ? latest : {};
}
