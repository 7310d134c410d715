import { Fault } from '../system/errors.js';
import { t } from '../system/language.js';
import { hasMarker } from '../system/markdown.js';
import type { Model } from './model.js';
import { quoted } from './server-faults.js';

const APOLOGY = "(?:(?:I(?:'m| am) )?(?:\\w+ )?sorry|I apologi[sz]e|unfortunately)[,.]? (?:but )?";
const UNABLE = "I(?: can't| cannot| won't| will not|(?:'m| am) (?:unable|not able) to)";
const REFUSED = '(?:help|assist|comply|fulfill?) (?:you )?(?:with )?(?:that|this|your request)';
const REFUSAL = new RegExp(
  `^(?:${APOLOGY})?${UNABLE} ${REFUSED}|^(?:[很非常]*抱歉|对不起)[，,。]?但?我(?:无法|不能)(?:协助|帮助?|满足|回答|处理)`,
  'i',
);
/** A longer reply, or one with a list, may go on to answer. */
const LONGEST_REFUSAL = 400;

export function declined(model: string, reason: string): Fault {
  const message = t`The model ${model} declined to answer: ${quoted(reason)}. Reword the task, or use another model.`;
  return new Fault('other', message, { blame: 'input' });
}

/** Most servers give a refusal as an ordinary reply, which would then be taken for a result. */
export function refusalsFail(model: Model): Model {
  return {
    ...model,
    async complete(request) {
      const reply = await model.complete(request);
      const text = reply.text.trim();
      const isShort = text.length <= LONGEST_REFUSAL && !text.split('\n').some(hasMarker) && !reply.toolCalls.length;
      const isRefusal = isShort && REFUSAL.test(text.replaceAll('’', "'"));
      // The source itself may say so.
      if (isRefusal && !request.messages.some(({ content }) => content.includes(text)))
        throw declined(model.name, text);
      return reply;
    },
  };
}
