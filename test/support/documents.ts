import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { strToU8, zipSync } from 'fflate';
import { test } from 'vitest';
import { placeOf } from '../../src/sources/place.js';
import { readDocument } from '../../src/sources/source.js';
import { findProgram } from '../../src/system/programs.js';
import { sandbox } from './sandbox.js';

/** Parts by name, as text or bytes. */
export const zipOf = (parts) =>
  Buffer.from(
    zipSync(
      Object.fromEntries(
        Object.entries(parts).map(([name, part]) => [name, typeof part === 'string' ? strToU8(part) : part]),
      ),
    ),
  );

/** As on a machine that can read no picture. */
export const noTranscriber = async () => ({ problem: 'is a picture.' });

/** Saves a file and reads it. No picture is read unless `options` has a transcriber. */
export const readAs = (name, content, options = {}) =>
  readDocument(sandbox().write(name, content), { transcriber: noTranscriber, ...options });

/** Each place with its text. */
export const placesOf = ({ text, places }) => places.map((span) => [placeOf(span), text.slice(span.from, span.to)]);

const SAMPLES = resolve(import.meta.dirname, '../../../shared/samples');

/** A test of a file that is kept outside the project. It is given the file's path. */
export function testSample(name, title, body) {
  test(`${name} ${title}`, (context) => {
    context.skip(!existsSync(resolve(SAMPLES, name)), `../shared/samples/${name} is absent`);
    return body(resolve(SAMPLES, name));
  });
}

/** A test that needs a program. CI names those that it has installed in REQUIRE_PROGRAMS. */
export function testWith(program, title, body) {
  test(title, (context) => {
    const isRequired = process.env.REQUIRE_PROGRAMS?.split(' ').includes(program);
    context.skip(!isRequired && !findProgram(program, '.'), `${program} is not installed`);
    return body();
  });
}
