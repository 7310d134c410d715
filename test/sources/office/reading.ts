import { formatOfName } from '../../../src/sources/formats.js';
import { documentOf } from '../../../src/sources/read-bytes.js';
import { noTranscriber, zipOf } from '../../support/documents.js';

export const readBytes = (name, bytes, transcriber = noTranscriber) =>
  documentOf(bytes, name, { name, format: formatOfName(name), transcriber });

export const readParts = (name, parts, transcriber) => readBytes(name, zipOf(parts), transcriber);

export const gapsOf = ({ gaps = [] }) => gaps.map(({ reason }) => reason);
