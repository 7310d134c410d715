import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { compileFunction } from 'node:vm';
import { t } from '../../system/language.js';
import { PACKAGE_ROOT } from '../../system/package-root.js';
import { type Stream, Unpacking } from './unpacking.js';

/** unpdf's parser has no JPEG 2000 decoder, so PDF.js's own, of the same version, takes its place. */
const FILE = join(PACKAGE_ROOT, 'dist/wasm/pdf.worker.mjs');

/**
 * PDF.js has no limit on what a stream unpacks to, and no way to set one, so its decoders are changed as they load. They
 * get their input decrypted, and from the filter before them, wherever in the file the stream is.
 */
const EDITS: [RegExp, string][] = [
  // Every decoder that works in blocks takes its memory here. So does the stream that joins the parts of a page.
  [
    /(?<=ensureBuffer\((\w)\)\{const \w=this\.buffer;if\(\w<=\w\.byteLength\)return \w;)/g,
    'this.streams?unpackingOf(this.firstPart).hold($1):unpackingOf(this).grow(this,$1);',
  ],
  [/this\.streams=(\w);(?=this\._onError=)/g, '$&this.firstPart=$1.find(part=>part.dict);'],
  [
    /const\{readable:\w,writable:\w\}=new DecompressionStream\((\w)\).{0,400}?return\{decompressed:\w,compressed:(\w)\}/g,
    'return{decompressed:unpackingOf(this).unpack(this,$1,$2),compressed:$2}',
  ],
  [
    /(?<=readBlock\(\)\{const (\w)=this\.stream\.getBytes\(\),\w=)\w+\(new Int8Array\([^)]*\)\)/g,
    'unpackingOf(this).unpack(this,"brotli",$1)',
  ],
  // A function takes the module's place.
  [/import\.meta\.url/g, 'moduleUrl'],
  [/globalThis\.pdfjsWorker=\{WorkerMessageHandler\};export\{WorkerMessageHandler\}/g, 'return WorkerMessageHandler'],
];

interface Message {
  action?: string;
  data?: { evaluatorOptions?: object };
}

/** One end of a channel within this thread. It holds nothing open. */
class Port {
  private readonly listeners: ((event: { data: Message }) => void)[] = [];

  constructor(private readonly send: (message: Message) => void) {}

  postMessage(message: Message, transfer?: ArrayBuffer[]): void {
    const copy = structuredClone(message, transfer && { transfer });
    void Promise.resolve(copy).then(this.send);
  }

  addEventListener(_: string, listener: Port['listeners'][number], options?: { signal?: AbortSignal }): void {
    this.listeners.push((event) => options?.signal?.aborted || listener(event));
  }

  receive(data: Message): void {
    for (const listener of this.listeners) listener({ data });
  }
}

let parser: { initializeFromPort(port: Port): void } | undefined;

/** Leads to a parser for one file. PDF.js must be loaded first, since unpdf supplies what older Nodes lack. */
export function parserPort(unpacking: Unpacking): Port {
  parser ??= loadParser();
  const far: Port = new Port((message) => near.receive(message));
  const near = new Port((message) => {
    // Each of the file's streams can reach these options.
    if (message.action === 'GetDocRequest') Object.assign(message.data?.evaluatorOptions ?? {}, { unpacking });
    far.receive(message);
  });
  parser.initializeFromPort(far);
  return near;
}

function loadParser(): NonNullable<typeof parser> {
  let code = readFileSync(FILE, 'utf8');
  for (const [pattern, replacement] of EDITS) {
    const edited = code.replace(pattern, replacement);
    if (edited === code) throw new Error(t`cannot be read with this version of PDF.js. Install this package again.`);
    code = edited;
  }
  const unpackingOf = (stream?: Stream): Unpacking =>
    stream?.dict?.xref?.pdfManager?.evaluatorOptions?.unpacking ?? new Unpacking();
  const load = compileFunction(`'use strict';${code}`, ['unpackingOf', 'moduleUrl'], { filename: FILE });
  return load(unpackingOf, pathToFileURL(FILE).href);
}
