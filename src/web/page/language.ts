import { languageFor, translated } from '../language.js';

export const language = languageFor(navigator.language);

/** For `<html lang>` and for Intl. */
export const locale = { en: 'en-US', zh: 'zh-CN' }[language];

/** One area's words, in the browser's language. Each area has a file in `words`. */
export const phrases = <Words>(en: Words, zh: NoInfer<Words>): Words => translated(en, zh)[language];
