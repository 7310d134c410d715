import type { Image, Model } from '../../models/model.js';
import { refusalsFail } from '../../models/refusal.js';
import { Fault } from '../../system/errors.js';
import { t } from '../../system/language.js';
import { fillTemplate } from '../../workspace/templates.js';
import type { Transcript } from '../reader.js';

const BLANK = '[blank]';

/** The model or its server failed, whatever it was shown. No source is to blame. */
export class VisionFault extends Fault {}

export async function visionText(model: Model, image: Image, signal?: AbortSignal): Promise<Transcript> {
  const content = fillTemplate('prompts/transcribe.md', { blank: BLANK });
  const unread = (why: string): Transcript => ({
    problem: t`is a scan or a picture that the model did not read. ${why} To use tesseract, turn model.vision off.`,
  });
  try {
    const reply = await refusalsFail(model).complete({
      messages: [{ role: 'user', content, image }],
      temperature: 0,
      signal,
    });
    const text = reply.text.trim().replace(/^```\w*\n(.*)\n```$/s, '$1');
    if (reply.isCutOff || !text) return unread(reply.isCutOff ? t`Its reply was cut off.` : t`Its reply was empty.`);
    return { text: text.toLowerCase() === BLANK ? '' : text };
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    if (error.kind === 'network' || error.kind === 'permanent' || error.blame === 'server')
      throw new VisionFault(error.kind, error.message, error);
    return unread(error.message);
  }
}
