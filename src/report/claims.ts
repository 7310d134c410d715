// Which sentences of a model's answer claim something about the sources, and so need a reference.

/** Words that lead into a list, or a heading in bold. */
const LEAD_IN = /[:：]\**$|^\*\*[^*]+\*\*$/;
const INTRODUCTION =
  /^(?:here (?:is|are)|here's|below (?:is|are)|the following|(?:this|the) (?:synthesis|summary|report|answer|comparison|overview|table|list)(?: below| above)? (?:is|shows|lists|gives|compares|covers|summari[sz]es|draws|presents))\b[^:：]*$|^(?:以下是|下面是|下表|本(?:综述|报告|文))[^:：]*$/i;
const MATERIAL = '(?:sources?|data|results?|records?|notes?|documents?|files?|changelogs?|texts?)';
const SAY = '(?:say|state|mention|give|list|name|specif|provid|contain|includ|cover|indicat|show|address|answer)';
const SILENCE = new RegExp(
  [
    String.raw`\b${MATERIAL}\b[^,;]{0,40}(?:\bnot|n['’]t|\bcannot|\bnever) (?:\w+ly )?${SAY}`,
    String.raw`\b(?:no|none of the|neither) (?:\w+ )?${MATERIAL}\b[^,;]{0,30} ${SAY}`,
    String.raw`\b${MATERIAL} only ${SAY}.*, not `,
    String.raw`\b${MATERIAL} (?:is|are) (?:silent|incomplete|missing)`,
    String.raw`\bno (?:\w+ ){0,2}(?:information|mention|data|disagreements?)\b|\bsays? nothing\b`,
    String.raw`\bnot (?:\w+ly )?(?:stated|mentioned|specified|given|provided)\b`,
    String.raw`\b(?:could not|cannot) (?:be )?(?:read|determine|answer)|\b(?:was|were) (?:not read|skipped)`,
    '(?:未|没有)(?:提及|提到|说明|给出|注明)|无法(?:确定|回答|读取)|没有(?:相关)?(?:信息|数据)|(?:数据|结果)不完整',
  ].join('|'),
  'i',
);

export function sentencesOf(text: string): string[] {
  return text
    .split(/(?<=[.!?])\s+(?!\p{Ll})|(?<=[。！？])/u)
    .map((sentence) => sentence.trim())
    .filter((sentence) => /\p{L}/u.test(sentence));
}

/** It says that the sources do not say. */
export function isSilence(sentence: string): boolean {
  return SILENCE.test(sentence);
}

export function isClaim(sentence: string): boolean {
  return !LEAD_IN.test(sentence) && !INTRODUCTION.test(sentence.replace(/^[-*_\s]+/, '')) && !isSilence(sentence);
}
