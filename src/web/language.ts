import type { Language } from '../system/text.js';

/** The language for a browser's tag, such as `zh-TW`, or for the first tag of an `Accept-Language` header. */
export const languageFor = (tag = ''): Language => (/^zh\b/i.test(tag) ? 'zh' : 'en');

/** One area's words in every language. A phrase that is missing, or takes other values, does not compile. */
export const translated = <Words>(en: Words, zh: NoInfer<Words>): Record<Language, Words> => ({ en, zh });
